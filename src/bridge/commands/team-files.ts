// Team files at the desk. `team run` is in team-run.ts.
import { Failure } from '../../core/failure.ts';
import { many, value } from '../params.ts';

/** Gives `[name, value]` pairs. */
export const setOption = many(
  value('NAME=VALUE', (given, where): [string, string] => {
    const at = given.indexOf('=');
    if (at < 1) throw new Failure('usage', `${where} must be like issue=42, not "${given}".`);
    return [given.slice(0, at), given.slice(at + 1)];
  }),
  { about: 'Set a variable of the file' },
);
