import js from '@eslint/js';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

// Imports point one way along this list; the wiring at the top of src/ may import any layer.
const LAYERS = ['tui', 'bridge', 'portals', 'core'];
const zones = LAYERS.map((layer, index) => ({
  target: `./src/${layer}`,
  from: './src',
  except: LAYERS.slice(index).map((allowed) => `./${allowed}`),
}));

export default defineConfig(
  { ignores: ['dist', '.scratch'] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    // Matching escape sequences is this program's trade.
    rules: { 'no-control-regex': 'off' },
  },
  {
    files: ['src/**/*.ts'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver()],
    },
    rules: {
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      'import-x/no-restricted-paths': ['error', { zones }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
);
