// Keeps Octopus's skills in an agent's skills folder, without ever replacing what the user wrote.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT } from '../home.ts';

const SKILLS = ['octopus', 'octopus-maestro'];
const SKILL_FILE = 'SKILL.md';
/** Holds the digest of the text that we last wrote, which tells our file from an edited one. */
const RECORD_FILE = '.installed-by-octopus';

const digest = (file: string): string => createHash('sha256').update(fs.readFileSync(file)).digest('hex');

/** Whether the skill in `folder` is as we wrote it. */
function isOurs(folder: string): boolean {
  const [target, record] = [path.join(folder, SKILL_FILE), path.join(folder, RECORD_FILE)];
  if (!fs.existsSync(record) || !fs.lstatSync(target, { throwIfNoEntry: false })?.isFile()) return false;
  return fs.readFileSync(record, 'utf8') === digest(target);
}

function install(source: string, folder: string): void {
  const [target, record] = [path.join(folder, SKILL_FILE), path.join(folder, RECORD_FILE)];
  const wanted = digest(source);
  if (fs.lstatSync(target, { throwIfNoEntry: false }) && (!isOurs(folder) || digest(target) === wanted)) return;
  fs.mkdirSync(folder, { recursive: true });
  const draft = `${target}.${process.pid}`;
  fs.writeFileSync(draft, fs.readFileSync(source));
  fs.renameSync(draft, target);
  fs.writeFileSync(record, wanted);
}

export function installSkills(agentHome: string, from = path.join(PACKAGE_ROOT, 'skills')): void {
  for (const skill of SKILLS) {
    try {
      install(path.join(from, skill, SKILL_FILE), path.join(agentHome, 'skills', skill));
    } catch {
      // A read-only home must not stop the agent: its briefing and `octo help` still tell it about `octo`.
    }
  }
}

/** Removes the skills that are as we wrote them, and gives their folders. */
export function uninstallSkills(agentHome: string): string[] {
  const all = SKILLS.map((skill) => path.join(agentHome, 'skills', skill));
  const folders = all.filter(isOurs);
  for (const folder of all.filter((one) => fs.existsSync(path.join(one, RECORD_FILE))))
    fs.rmSync(path.join(folder, RECORD_FILE));
  for (const folder of folders) {
    fs.rmSync(path.join(folder, SKILL_FILE));
    if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
  return folders;
}
