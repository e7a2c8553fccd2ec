import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Yaml from 'yaml';
import { PACKAGE_ROOT } from './home.ts';

/** The `yaml` package is a bundle of its own, so that the server starts without it. */
export const loadYaml = () => createRequire(import.meta.url)(path.join(PACKAGE_ROOT, 'dist/yaml.cjs')) as typeof Yaml;
