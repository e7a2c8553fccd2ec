// Runs in Chromium, after dist/draw/excalidraw.js.
import type { PageApi, Sheet } from './api.ts';

declare const Excalidraw: {
  restoreElements(elements: readonly object[], local: null): object[];
  exportToCanvas(options: object): Promise<HTMLCanvasElement>;
  exportToSvg(options: object): Promise<SVGSVGElement>;
  parseMermaidToExcalidraw(text: string): Promise<unknown>;
};

const MARGIN = 24;
const EXCALIFONT = 5;

function optionsFor({ elements, files, background, isDark, scale, window }: Sheet) {
  // Excalidraw cuts its picture only to a frame, and then leaves out what is in other frames.
  const [frame] = window ? Excalidraw.restoreElements([{ type: 'frame', id: 'window', ...window }], null) : [];
  return {
    elements: frame ? elements.map((element) => ({ ...element, frameId: null })) : elements,
    files,
    appState: {
      exportBackground: true,
      viewBackgroundColor: background,
      exportWithDarkMode: isDark,
      exportScale: scale,
    },
    exportPadding: MARGIN,
    exportingFrame: frame,
    getDimensions: (width: number, height: number) => ({
      width: Math.round(width * scale),
      height: Math.round(height * scale),
      scale,
    }),
  };
}

const api: PageApi = {
  async png(sheet) {
    const url = (await Excalidraw.exportToCanvas(optionsFor(sheet))).toDataURL('image/png');
    return url.slice(url.indexOf(',') + 1);
  },

  svg: async (sheet) => new XMLSerializer().serializeToString(await Excalidraw.exportToSvg(optionsFor(sheet))),

  async mermaid(text) {
    // The layout measures its labels, and only a rendering makes Excalidraw load the fonts for these characters.
    const letters = {
      type: 'text',
      id: 'letters',
      text: [...new Set(text)].join(''),
      fontFamily: EXCALIFONT,
      width: 1,
      height: 1,
    };
    await Excalidraw.exportToCanvas({ elements: [{ ...letters, x: 0, y: 0, fontSize: 20 }], files: {} });
    try {
      return { diagram: await Excalidraw.parseMermaidToExcalidraw(text) };
    } catch (error) {
      const { message, code, line } = error as Error & { code?: string; line?: number };
      return { problem: message, code, line };
    }
  },
};

Object.assign(globalThis, { api });
