// What the renderer's page does for us.
export interface Sheet {
  readonly elements: readonly object[];
  readonly files: object;
  readonly background: string;
  readonly isDark: boolean;
  readonly scale: number;
  /** Only this part, to the pixel. Without it, all of the drawing with a margin. */
  readonly window?: { readonly x: number; readonly y: number; readonly width: number; readonly height: number };
}

export type Converted =
  { readonly diagram: unknown } | { readonly problem: string; readonly code?: string; readonly line?: number };

export interface PageApi {
  /** In base64. */
  png(sheet: Sheet): Promise<string>;
  svg(sheet: Sheet): Promise<string>;
  mermaid(text: string): Promise<Converted>;
}
