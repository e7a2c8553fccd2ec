import { expect, onTestFinished } from 'vitest';
import { sandbox, type Sandbox } from './sandbox.ts';
import { processesUnder } from './scratch.ts';
import type { Screen } from './screen.ts';
import { puppet } from './team.ts';
import { PASSWORD, serveWebApp } from './web-app/serve.js';

export async function webApp() {
  const app = await serveWebApp();
  onTestFinished(app.close);
  return app;
}

/** The portal "Web" on the test application, cabled to the agent "Ann", whom the test plays. */
export async function portalSetUp(options: Parameters<typeof sandbox>[0] = {}) {
  const [app, box] = [await webApp(), sandbox(options)];
  const octo = await puppet(box, 'Ann');
  await box.ok('new', 'portal', 'Web', app.url);
  await box.ok('connect', 'Ann', 'Web');
  const tries = (...args: string[]) => octo(['portal', ...args]);
  async function does(...args: string[]) {
    const { code, stdout, stderr } = await tries(...args);
    expect(code, `portal ${args.join(' ')}\n${stderr}`).toBe(0);
    return stdout;
  }
  /** The references of the elements with this name, from a new snapshot. */
  const refs = async (name: string): Promise<string[]> =>
    JSON.parse(await does('snapshot', '--json')).elements.flatMap((one) => (one.name === name ? one.ref : []));
  return { app, box, octo, tries, does, refs, ref: async (name: string) => (await refs(name))[0] };
}

export const chromiumOf = async (box: Sandbox) => processesUnder(await box.serverPid(), '--user-data-dir');

/** As the user does it in the pane, up to the last Enter. */
export async function typeSignIn(screen: Screen) {
  await screen.shows('Use your account');
  await screen.click('User');
  screen.type(`ana\t${PASSWORD}`);
  await screen.shows('•'.repeat(PASSWORD.length));
}

/** Has the real agent "Ann" take these portal steps, and gives its answer. */
export const askAnnTo = (box: Sandbox, ...steps: string[]) =>
  box.ok('ask', 'Ann', '--timeout', '60', '--', `mock:bash ${steps.map((step) => `octo portal ${step}`).join(' && ')}`);
