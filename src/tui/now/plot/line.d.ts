declare module 'blessed-contrib/lib/widget/charts/line.js' {
  import { EventEmitter } from 'node:events';

  export default class Line extends EventEmitter {
    constructor(options: object);
    readonly ctx: { readonly canvas: { frame(): string } };
    setData(series: { x: readonly string[]; y: readonly number[] }): void;
  }
}
