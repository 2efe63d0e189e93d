import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { build, transform } from 'esbuild';
import { generateNotices } from './notices.mjs';
import { listManualPages } from './readme.mjs';

/** Every module that imports `vscode` would otherwise copy its whole namespace while the extension loads. */
const vscodeImportPlugin = {
  name: 'vscode-once',
  setup(bundle) {
    bundle.onResolve({ filter: /^vscode$/, namespace: 'file' }, () => ({ path: 'api', namespace: 'vscode' }));
    bundle.onLoad({ filter: /./, namespace: 'vscode' }, () => ({ contents: 'export * from "vscode"' }));
  },
};
const sharedOptions = {
  bundle: true,
  minify: true,
  logLevel: 'warning',
  outdir: 'dist',
  metafile: true,
  plugins: [vscodeImportPlugin],
};

/**
 * Splits the dynamic imports of `entry` into chunks, so that startup does not load them. esbuild splits only
 * ES modules, which load more slowly, so each chunk is then converted to CommonJS.
 */
async function buildForNode(name, entry) {
  const { outputFiles, metafile } = await build({
    ...sharedOptions,
    entryPoints: { [name]: entry },
    chunkNames: `${name}-[hash]`,
    format: 'esm',
    splitting: true,
    write: false,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    // The Mistral client's tracing modules are optional, and the extension does not use them.
    external: ['vscode', '*/extra/observability/otel.js', '*/extra/observability/telemetry.js'],
    // The ESM build uses `import.meta.url`, which CommonJS lacks.
    alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/web-tree-sitter.cjs' },
  });
  const commonJsOptions = { format: 'cjs', minify: true, supported: { 'dynamic-import': false } };
  for (const { path, text } of outputFiles) {
    await writeFile(path, (await transform(text, commonJsOptions)).code, {
      mode: text.startsWith('#!') ? 0o755 : 0o644,
    });
  }
  return { metafile };
}

await rm('dist', { recursive: true, force: true });
await mkdir('dist');
const bundles = await Promise.all([
  buildForNode('extension', 'src/extension.ts'),
  buildForNode('analysis', 'src/server/worker.ts'),
  buildForNode('otlp', 'src/editor/otlp/import-worker.ts'),
  buildForNode('cli', 'src/cli/main.ts'),
  build({
    ...sharedOptions,
    entryPoints: {
      graph: 'webview/graph/main.tsx',
      trace: 'webview/trace/main.tsx',
      compare: 'webview/compare/main.tsx',
    },
    target: 'chrome130',
    jsx: 'automatic',
    loader: { '.ttf': 'file' },
  }),
]);
const grammarPath = 'node_modules/tree-sitter-python/tree-sitter-python.wasm';
const inputPaths = [grammarPath, ...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))];
await Promise.all([
  writeFile('dist/THIRD-PARTY-NOTICES.txt', generateNotices(inputPaths)),
  writeFile(
    'dist/extension-manual.json',
    JSON.stringify(listManualPages(await readFile('README.md', 'utf8'))),
  ),
  cp('node_modules/web-tree-sitter/web-tree-sitter.wasm', 'dist/web-tree-sitter.wasm'),
  cp(grammarPath, 'dist/tree-sitter-python.wasm'),
  cp('tap', 'dist/tap', { recursive: true, filter: (path) => !path.endsWith('__pycache__') }),
]);
