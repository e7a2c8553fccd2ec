// The lines of the Agent team view: runs and missions as trees, then bindings.
import type { Run } from '../../core/runs/run.ts';
import type { Binding } from './listings.ts';

export interface RunRow {
  readonly id: string;
  readonly run: Run;
  /** The lines that lead down to it from its parents. */
  readonly branch: string;
  readonly children: readonly Run[];
  readonly isFolded: boolean;
}

export type Row = RunRow | { readonly id: string; readonly binding: Binding };
export type Line = Row | { readonly heading: string; readonly count: number };

export const isRow = (line: Line): line is Row => 'id' in line;
export const rowId = (run: number | null): string => `run ${run}`;
export const isMission = ({ kind, mission }: Run): boolean => kind === 'group' && mission !== undefined;

/** With an empty heading, which draws nothing, between the sections. */
export const spaced = (lines: readonly Line[]): Line[] =>
  lines.flatMap((line, at) => (at > 0 && !isRow(line) ? [{ heading: '', count: 0 }, line] : line));

/** Newest trees first, and children in order. No row moves when its state changes. */
export function linesOf(runs: readonly Run[], bindings: readonly Binding[], folded: ReadonlySet<string>): Line[] {
  const ids = new Set(runs.map(({ id }) => id));
  const below = new Map<number | null, Run[]>();
  for (const run of runs.toSorted((a, b) => a.id - b.id)) {
    const parent = run.parent !== null && ids.has(run.parent) ? run.parent : null;
    if (!below.get(parent)?.push(run)) below.set(parent, [run]);
  }
  function treeOf(run: Run, branch: string, trunk: string): RunRow[] {
    const [id, children] = [rowId(run.id), below.get(run.id) ?? []];
    const isFolded = folded.has(id);
    const rest = (isFolded ? [] : children).flatMap((child) =>
      child === children.at(-1) ? treeOf(child, `${trunk}╰─`, `${trunk}  `) : treeOf(child, `${trunk}├─`, `${trunk}│ `),
    );
    return [{ id, run, branch, children, isFolded }, ...rest];
  }
  const section = <T>(heading: string, items: readonly T[], rowsOf: (item: T) => Row | Row[]): Line[] =>
    items.length > 0 ? [{ heading, count: items.length }, ...items.flatMap(rowsOf)] : [];
  const roots = below.get(null)?.toReversed() ?? [];
  const [missions, others] = [roots.filter(isMission), roots.filter((run) => !isMission(run))];
  return [
    ...section('Missions', missions, (run) => treeOf(run, '', '')),
    ...section('Runs', others, (run) => treeOf(run, '', '')),
    ...section('Bindings', bindings, (binding) => ({ id: `binding ${binding.bindingId}`, binding })),
  ];
}
