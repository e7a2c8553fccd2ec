// What npm runs to build Octopus: after installing a checkout's packages, before packing, and in the clone of a git URL.
import fs from 'node:fs';
import path from 'node:path';
import { ROOT, run } from './setup.js';

const { npm_config_global, npm_config_install_links, npm_package_version, _PACOTE_NO_PREPARE_: gitUrl } = process.env;
const isGlobal = npm_config_global === 'true';

// npm has just put a link to this clone where the package should go, and will delete the clone.
if (isGlobal && gitUrl && npm_config_install_links !== 'true') {
  console.error(`npm cannot build a package from git while it installs it globally. Pack it first:

  npm pack ${gitUrl}
  npm install -g ./octopus-mux-${npm_package_version}.tgz
`);
  process.exit(1);
}

// A global install leaves out the packages that the build needs. Installing them builds too.
if (isGlobal && !fs.existsSync(path.join(ROOT, 'node_modules/esbuild')))
  run('npm', ['ci', '--global=false', '--include=dev', '--no-audit', '--no-fund']);
else run(process.execPath, ['scripts/build.js']);
