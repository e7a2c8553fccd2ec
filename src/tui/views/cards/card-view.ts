import type { Terminal } from '../../../core/terminal/terminal.ts';
import type { Scope } from '../../command.ts';
import type { Key } from '../../input/keys.ts';
import type { Surface } from '../../screen/surface.ts';
import type { View } from '../../view.ts';
import type { Reader } from './reader/reader.ts';

/** The inside of one card's pane, for one client. */
export interface CardView {
  /** While there is one it fills the pane, and takes the keys if it is running. */
  readonly terminal?: Terminal;
  /** The commands that work here without the leader. */
  readonly scope?: Scope;
  /** A few words for the border, as of the last drawing. */
  readonly note?: string;
  /** The part of the card that the user has chosen, to be sent to an agent. */
  readonly subject?: { readonly path: string; readonly isFolder: boolean };
  /** The text that is in view. */
  readonly reader?: Reader;
  /** Of the file that is in view, or chosen. */
  readonly path?: string;
  /** Called when there is no terminal. */
  draw(inside: Surface, view: View): void;
  /** Asked before the commands of its scope. Says whether the key was one of its own. */
  key?(key: Key, isLone: boolean): boolean;
  readonly paste?: (text: string) => void;
  /** What it has in place of copy mode. */
  readonly browse?: () => void;
  copyAll?(): void;
  /** Between Markdown as it is rendered and as it is written. */
  toggleSource?(): void;
  /** What it shows has changed at its source. */
  reload?(): void;
  dispose?(): void;
}
