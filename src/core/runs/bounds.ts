// What no setting, team file or option can raise.
export const MOST_DEPTH = 8;
export const MOST_WIDTH = 32;
/** Of one owner. The others wait their turn. */
export const SPECIALISTS_AT_ONCE = 8;
