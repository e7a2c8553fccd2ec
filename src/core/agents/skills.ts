// Keeps Octopus's skills in an agent's skills folder, without ever replacing what the user wrote.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT, type Home } from '../home.ts';
import { LOCAL, type Files, type Machine } from '../machines/machine.ts';

const SKILLS = ['octopus', 'octopus-maestro'];
const SKILL_FILE = 'SKILL.md';
/** Holds the digest of the text that we last wrote, which tells our file from an edited one. */
const RECORD_FILE = '.installed-by-octopus';

const digest = (text: Buffer): string => createHash('sha256').update(text).digest('hex');

/** Whether the skill in `folder` is as we wrote it. */
async function isOurs(files: Files, folder: string): Promise<boolean> {
  const [target, record] = [path.join(folder, SKILL_FILE), path.join(folder, RECORD_FILE)];
  if ((await files.lstat(target))?.kind !== 'file') return false;
  const [noted, text] = await Promise.all([files.read(record).catch(() => ''), files.read(target)]);
  return String(noted) === digest(text);
}

async function install(files: Files, source: string, folder: string): Promise<void> {
  const [target, record] = [path.join(folder, SKILL_FILE), path.join(folder, RECORD_FILE)];
  const text = fs.readFileSync(source);
  if ((await files.lstat(target)) && (text.equals(await files.read(target)) || !(await isOurs(files, folder)))) return;
  await files.makeFolder(folder, 0o755);
  const draft = `${target}.${randomUUID()}`;
  await files.write(draft, text, 0o644);
  await files.rename(draft, target);
  await files.write(record, digest(text), 0o644);
}

export async function installSkills(files: Files, agentHome: string, from = path.join(PACKAGE_ROOT, 'skills')) {
  // A read-only home must not stop the agent: its briefing and `octo help` still tell it about `octo`.
  await Promise.allSettled(
    SKILLS.map((skill) => install(files, path.join(from, skill, SKILL_FILE), path.join(agentHome, 'skills', skill))),
  );
}

/** Holds a file that names each agent's folder on this machine that was given skills: a card's variables may name any. */
const taughtIn = (home: Home) => home.path('state', 'agent-homes');

/** Installs the skills for an agent that is about to start, and notes where, for `uninstall`. */
export async function teach({ machine, home }: { machine: Machine; home: Home }, agentHome: string): Promise<void> {
  await installSkills(machine.files, agentHome);
  if (machine.name !== LOCAL) return;
  await fs.promises
    .mkdir(taughtIn(home), { recursive: true })
    .then(() => fs.promises.writeFile(path.join(taughtIn(home), digest(Buffer.from(agentHome))), agentHome))
    // A full disk must not stop the agent either.
    .catch(() => {});
}

export const taughtFolders = (home: Home): string[] =>
  (fs.existsSync(taughtIn(home)) ? fs.readdirSync(taughtIn(home)) : [])
    .map((name) => fs.readFileSync(path.join(taughtIn(home), name), 'utf8'))
    .filter((folder) => path.isAbsolute(folder));

/** Removes the skills that are as we wrote them, and gives their folders. */
export async function uninstallSkills(files: Files, agentHome: string): Promise<string[]> {
  const removed = [];
  for (const folder of SKILLS.map((skill) => path.join(agentHome, 'skills', skill))) {
    const wasOurs = await isOurs(files, folder);
    if (await files.lstat(path.join(folder, RECORD_FILE))) await files.remove(path.join(folder, RECORD_FILE));
    if (!wasOurs) continue;
    await files.remove(path.join(folder, SKILL_FILE));
    if ((await files.list(folder)).length === 0) await files.remove(folder);
    removed.push(folder);
  }
  return removed;
}
