// Which gcloud runs, and with what around it.
import fs from 'node:fs';
import path from 'node:path';
import type { CloudCard } from '../../core/cloud.ts';
import type { Environment } from '../../core/machines/machine.ts';
import { findNeeded, type Needed } from '../programs.ts';
import { treeFile } from './command-tree.ts';

export const GCLOUD: Needed = {
  setting: 'gcloud',
  title: 'gcloud',
  usualNames: ['gcloud'],
  howToInstall: 'https://cloud.google.com/sdk/docs/install',
};

export const findGcloud = (setting: string, env: Environment): string => findNeeded(GCLOUD, setting, env);

/** Undefined for a wrapper, such as a snap's or a version manager's, which has to be asked. */
export function sdkRootOf(program: string): string | undefined {
  const root = path.resolve(fs.realpathSync(program), '../..');
  return fs.existsSync(treeFile(root)) ? root : undefined;
}

/** How to run Python and how to reach Google. Nothing that says who is signed in, or where to. */
const INHERITED = new RegExp(
  '^(PATH|HOME|USER|LOGNAME|LANG|LC_\\w+|TZ|TMPDIR|(https?|no|all)_proxy|REQUESTS_CA_BUNDLE|SSL_CERT_\\w+|' +
    'CLOUDSDK_(PYTHON\\w*|PROXY_\\w+|API_ENDPOINT_OVERRIDES_\\w+|CORE_CUSTOM_CA_CERTS_FILE))$',
  'i',
);

export function environmentFor({ project, keyFile }: CloudCard, folder: string, outer: Environment): Environment {
  return {
    ...Object.fromEntries(Object.entries(outer).filter(([name]) => INHERITED.test(name))),
    CLOUDSDK_CONFIG: folder,
    // Some commands write to these, which would be the user's own.
    KUBECONFIG: path.join(folder, 'kubeconfig'),
    DOCKER_CONFIG: path.join(folder, 'docker'),
    BOTO_CONFIG: path.join(folder, 'boto'),
    // On Google's own machines, gcloud would fall back on the machine's account.
    CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false',
    CLOUDSDK_CORE_DISABLE_USAGE_REPORTING: 'true',
    CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK: 'true',
    CLOUDSDK_SURVEY_DISABLE_PROMPTS: 'true',
    // Its logs would keep every command's output, secrets too.
    CLOUDSDK_CORE_DISABLE_FILE_LOGGING: 'true',
    // Or a listing could turn an API on, given --quiet.
    CLOUDSDK_CORE_SHOULD_PROMPT_TO_ENABLE_API: 'false',
    ...(project && { CLOUDSDK_CORE_PROJECT: project }),
    ...(keyFile && { CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE: keyFile }),
  };
}
