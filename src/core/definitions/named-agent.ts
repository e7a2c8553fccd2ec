// What the name of an agent means, where the user may give a card, a definition or a program.
import { DRIVERS } from '../agents/drivers.ts';
import type { CardOf, Workspace } from '../canvas/model.ts';
import { didYouMean, sameName } from '../canvas/names.ts';
import { runsShell } from '../cards/programs.ts';
import { Failure } from '../failure.ts';
import { findProgram } from '../machines/local.ts';
import { quoted } from '../text.ts';
import { loadLibrary, type Place } from './library.ts';
import { slugOf, type Definition } from './parse.ts';

export interface NamedAgent {
  readonly name: string;
  readonly driver: string;
  readonly card?: CardOf<'agent'>;
  readonly definition?: Definition;
}

/** The definition's own program, or else the first on the PATH. */
export const driverFor = (definition: Definition | undefined, { env, dir }: Place): string =>
  definition?.agent ?? (DRIVERS.find(({ program }) => findProgram(program, env, dir)) ?? DRIVERS[0]!).name;

export function agentNamed(name: string, workspace: Workspace | undefined, place: Place): NamedAgent {
  const cards = (workspace?.cards ?? []).filter(
    (card): card is CardOf<'agent'> => card.kind === 'agent' && !runsShell(card),
  );
  const card = cards.find((one) => sameName(one.name, name) || `#${one.id}` === name || one.id === name);
  if (card) return { name: card.name, driver: card.agent.driver, card };
  const { definitions, problems } = loadLibrary(place);
  const definition = definitions.find((one) => slugOf(one.name) === slugOf(name));
  if (definition) return { name: definition.name, driver: driverFor(definition, place), definition };
  const driver = DRIVERS.find((one) => sameName(one.name, name));
  if (driver) return { name: driver.name, driver: driver.name };
  const names = [...cards, ...definitions, ...DRIVERS].map((one) => one.name);
  const programs = DRIVERS.map((one) => one.name).join(' or ');
  const cause = `${quoted(name)} is no agent card, no definition for ${place.dir}, and not ${programs}.`;
  throw new Failure('usage', [cause + didYouMean(name, names), ...problems.map(({ text }) => text)].join('\n'));
}
