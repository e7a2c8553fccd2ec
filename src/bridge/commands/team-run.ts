// The Node client carries this out (src/client/team-run), on a server of its own.
import { defineCommand } from '../command.ts';
import { flag, optional, word } from '../params.ts';
import { setOption } from './team-files.ts';

export const teamRun = defineCommand({
  name: 'team run',
  summary: "Do a team file's tasks with no terminal, check the results and write a report",
  details:
    'It runs on a server of its own, where all that would need approval is refused unless the file allows it. The exit ' +
    'code is 0 only if every task passed; 1 if not; 2 for a bad file; 124 for a limit; 130 or 143 after SIGINT or SIGTERM. ' +
    'With `--json`, progress is one event to a line.',
  callers: 'user',
  args: { file: word('FILE') },
  options: {
    set: setOption,
    report: optional(word('DIR'), 'Where the report goes (default: a new folder in $OCTOPUS_HOME/reports)'),
    strict: flag('Fail a task that has nothing to check'),
  },
});
