import { Failure } from '../../core/failure.ts';
import { NOTE_BYTES } from '../../core/notes/notes.ts';
import { quoted } from '../../core/text.ts';
import { defineCommand } from '../command.ts';
import { bytes, card } from '../params.ts';

const note = card('NOTE', ['note']);
const text = bytes('TEXT', NOTE_BYTES);

const read = defineCommand({
  name: 'note read',
  summary: "Print a note's text, byte for byte",
  callers: 'anyone',
  args: { note },
  async run({ note }, { notes, caller }) {
    const content = await notes.read(note.id, caller?.id);
    return { content, toJSON: () => ({ name: note.name, text: content.toString() }) };
  },
  print: ({ content }) => content,
});

const write = defineCommand({
  name: 'note write',
  summary: "Replace a note's text",
  details:
    'What the user changed since you last read the note is kept beside your text. To empty a note, give "" as the text. ' +
    'A note holds up to 8 MB.',
  callers: 'anyone',
  args: { note, text },
  async run({ note, text }, { notes, caller, call }) {
    // A forgotten text must not wipe the note: an agent's shell has an empty input, not a terminal.
    if (text.length === 0 && typeof call.stdin !== 'string' && !call.args.some((arg) => arg === '' || arg === '-')) {
      throw new Failure(
        'usage',
        'TEXT is missing, and standard input is empty. To empty the note, give "" as the text.',
      );
    }
    return { name: note.name, merged: await notes.write(note.id, text, caller?.id) };
  },
  print: ({ name, merged }) =>
    merged
      ? `The user changed ${quoted(name)} since you read it. Their changes are kept; read it again.`
      : `Wrote ${quoted(name)}.`,
});

const append = defineCommand({
  name: 'note append',
  summary: 'Add lines to the end of a note',
  callers: 'anyone',
  args: { note, text },
  async run({ note, text }, { notes, caller }) {
    if (text.length === 0) throw new Failure('usage', 'TEXT is empty. Give it as an argument, or on standard input.');
    await notes.append(note.id, text, caller?.id);
    return { name: note.name };
  },
  print: ({ name }) => `Added to ${quoted(name)}.`,
});

const edit = defineCommand({
  name: 'note edit',
  summary: 'Open a note in $EDITOR, in its pane',
  details: 'Each save shows at once, and is merged with what agents wrote meanwhile.',
  callers: 'user',
  args: { note },
  async run({ note }, { editors, canvas, launchEnv, server, notes }) {
    if (server.clientCount() === 0) {
      throw new Failure('failed', `No screen is attached. Run "octopus" first, or edit ${notes.file(note.id)} itself.`);
    }
    await editors.open(note.id, launchEnv());
    canvas.focusAsked.emit(note.id);
    return { name: note.name };
  },
});

export const noteCommands = [read, write, append, edit];
