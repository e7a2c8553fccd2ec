// All that needs Excalidraw itself, and so Chromium: pictures, and the layout of Mermaid.
import type { Core } from '../../core/core.ts';
import { Failure } from '../../core/failure.ts';
import { oneLine, quoted } from '../../core/text.ts';
import { Browser } from '../chromium/browser.ts';
import { Board } from './board.ts';
import type { Diagram } from './diagram.ts';
import { adoptTexts, carriedBy } from './edits.ts';
import { boundsOf, endsOf, grown, type Box, type Element } from './element.ts';
import type { Sheet } from './page/api.ts';
import type { RendererApi } from './process.ts';
import type { Scene } from './scene.ts';

/** Chromium draws nothing on a canvas with a longer side. More pixels take seconds, and hundreds of megabytes. */
const LARGEST = { side: 16_000, pixels: 40_000_000 };
/** Unless a scale is asked for. */
const USUAL_PIXELS = 12_000_000;
const MARGIN = 50;
const BLANK: Box = { x: 0, y: 0, width: 320, height: 200 };

export interface Wanted {
  readonly isDark?: boolean;
  readonly scale?: number;
  readonly ids?: readonly string[];
  readonly window?: Box;
}

export interface Wait {
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** With their labels, what lies in them, and the arrows between them. */
function partOf(board: Board, names: readonly string[]): Element[] {
  const ids = new Set(names.flatMap((name) => carriedBy(board, board.find(name))).map(({ id }) => id));
  for (const arrow of board.live) if (endsOf(arrow).every((id) => ids.has(id ?? ''))) ids.add(arrow.id);
  return board.live.filter(({ id, containerId }) => ids.has(id) || ids.has(containerId ?? ''));
}

function sheetOf(scene: Scene, { isDark = false, scale = 1, ids, window }: Wanted): Sheet & { elements: Element[] } {
  const board = new Board(scene);
  adoptTexts(board);
  const elements = ids ? partOf(board, ids) : board.live;
  const used = new Set(elements.map(({ fileId }) => fileId));
  const files = Object.fromEntries(Object.entries(scene.files ?? {}).filter(([id]) => used.has(id)));
  const given = scene.appState?.viewBackgroundColor;
  const background = typeof given === 'string' && given !== 'transparent' ? given : '#ffffff';
  return { elements, files, background, isDark, scale, window: window ?? (elements.length > 0 ? undefined : BLANK) };
}

/** Blank lines stand in for a Markdown fence, so that the lines keep their numbers. */
const unfenced = (text: string) => text.replace(/\r\n?/g, '\n').replace(/^[ \t]*(```|~~~)(mermaid)?[ \t]*$/gim, '');

export class Renderer {
  readonly #browser: Browser<RendererApi>;
  #crashes = 0;

  constructor(core: Pick<Core, 'settings' | 'cards' | 'home'>) {
    this.#browser = new Browser(core, 'draw-process.cjs', core.home.path('browser', 'draw'));
    this.#browser.ended.on(({ isCrash }) => (this.#crashes += Number(isCrash)));
  }

  /** A drawing that is too large for the usual scale comes smaller, unless a scale was asked for. */
  async png(scene: Scene, wanted: Wanted, wait: Wait = {}): Promise<{ data: Buffer; scale: number }> {
    const sheet = sheetOf(scene, wanted);
    const { width, height } = sheet.window ?? grown(boundsOf(sheet.elements), MARGIN);
    const most = Math.min(LARGEST.side / Math.max(width, height), Math.sqrt(LARGEST.pixels / (width * height)));
    const largest = Number((most * 0.95).toPrecision(2));
    if (wanted.scale !== undefined && wanted.scale > most)
      throw new Failure(
        'usage',
        `At that scale the picture is too large. Give --scale ${largest} or less, or choose a part with --ids.`,
      );
    const usual = Math.min(largest, Number(Math.sqrt(USUAL_PIXELS / (width * height)).toPrecision(2)));
    const scale = wanted.scale ?? Math.min(1, usual);
    return { data: await this.#watched(() => this.#browser.call('png', [{ ...sheet, scale }], wait)), scale };
  }

  async svg(scene: Scene, wanted: Wanted, wait: Wait = {}): Promise<{ data: Buffer; scale: number }> {
    const sheet = sheetOf(scene, wanted);
    return { data: await this.#watched(() => this.#browser.call('svg', [sheet], wait)), scale: sheet.scale };
  }

  async mermaid(given: string, wait: Wait = {}): Promise<Diagram> {
    const text = unfenced(given);
    const outcome = await this.#watched(() => this.#browser.call('mermaid', [text], wait));
    if ('diagram' in outcome) return { ...(outcome.diagram as Diagram), source: text };
    const lines = text.split('\n');
    const isUnknown = outcome.code === 'unsupported-diagram';
    const line = outcome.line || (isUnknown ? lines.findIndex((one) => /^\s*(?!%%|---)\S/.test(one)) + 1 : 0);
    const cause = isUnknown
      ? 'it names no kind of diagram. Start with one, such as "flowchart TD" or "sequenceDiagram".'
      : oneLine(outcome.problem.split('\n').at(-1)!).slice(0, 300);
    const where = line ? `, line ${line} (${quoted(oneLine(lines[line - 1] ?? '').slice(0, 80))})` : '';
    throw new Failure(outcome.code === 'limit' ? 'failed' : 'usage', `Mermaid${where}: ${cause}`);
  }

  dispose(): Promise<void> {
    return this.#browser.dispose();
  }

  /** No call changes anything, so one that meets a crash is made once more. */
  async #watched<T>(call: () => Promise<T>, mayRepeat = true): Promise<T> {
    const crashes = this.#crashes;
    try {
      return await call();
    } catch (error) {
      if (mayRepeat && this.#crashes > crashes) return this.#watched(call, false);
      // A page that is stuck would hold up every later call.
      if (error instanceof Failure && error.kind === 'timeout') void this.#browser.stop();
      throw error;
    }
  }
}
