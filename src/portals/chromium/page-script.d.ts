// See `pageScripts` in scripts/build.js.
declare module '*?page' {
  const source: string;
  export default source;
}
