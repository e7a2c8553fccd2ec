import fs from 'node:fs';
import path from 'node:path';
import { Failure, messageOf } from '../../failure.ts';
import type { Artifact } from './report.ts';

const INDEX = 'report.json';
const OURS = /^(?:(?:patches|transcripts|pictures)\/[^/]+|junit\.xml|summary\.md|map\.(?:txt|mmd))$/;

function earlierFiles(dir: string): string[] {
  try {
    const { files } = JSON.parse(fs.readFileSync(path.join(dir, INDEX), 'utf8')) as { files: string[] };
    return [INDEX, ...files.filter((file) => OURS.test(file))];
  } catch {
    return [];
  }
}

/** Before any work is done. An earlier report goes, so that none of it can pass for this run's. */
export function prepareFolder(dir: string): void {
  try {
    fs.mkdirSync(dir, { recursive: true });
    fs.accessSync(dir, fs.constants.W_OK);
    for (const file of earlierFiles(dir)) fs.rmSync(path.join(dir, file), { force: true });
  } catch (error) {
    throw new Failure('usage', `The report cannot go in ${dir}: ${messageOf(error)}. Give another --report.`);
  }
}

export function writeArtifact(dir: string, name: string, content: Artifact['content']): void {
  const file = path.join(dir, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  // An agent may have left a link there.
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, content);
}
