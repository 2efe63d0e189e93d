/** A directory of src/ imports only those before it. */
const LAYERS = [
  'common',
  'python',
  'project',
  'tree',
  'analysis',
  'refactor',
  'review',
  'trace',
  'environment',
  'otlp',
  'mistral',
  'protocol',
  'server',
  'run',
  'eval',
  'debug',
  'mcp',
  'cli',
  'editor',
];

const layerRules = LAYERS.map((layer, index) => ({
  name: `layer-order-${layer}`,
  comment: `src/${layer} may import only the layers before it. Move the definition to an earlier layer.`,
  severity: 'error',
  from: { path: `^src/${layer}/` },
  to: { path: '^src/', pathNot: `^src/(${LAYERS.slice(0, index + 1).join('|')})/` },
}));

export default {
  forbidden: [
    ...layerRules,
    {
      name: 'unlisted-layer',
      comment: 'Add the directory to LAYERS.',
      severity: 'error',
      from: {},
      to: { path: '^src/[^/]+/', pathNot: `^src/(${LAYERS.join('|')})/` },
    },
    {
      name: 'no-directory-cycle',
      severity: 'error',
      scope: 'folder',
      // The evaluator calls library functions, which call back into it, as `map` and `sorted` do.
      from: { path: '^src/', pathNot: '^src/python/(evaluate|library)$' },
      to: { circular: true },
    },
    {
      name: 'vscode-only-in-editor',
      severity: 'error',
      from: { pathNot: '^src/(editor/|extension\\.ts$)' },
      to: { path: '^vscode$' },
    },
    {
      name: 'pure-code',
      comment: 'Pages import this code. Pass files and processes in through an interface.',
      severity: 'error',
      from: {
        path: '^src/(common|python|tree|trace|protocol)/',
        pathNot: '^src/(trace/store/|common/(atomic-write|file-lock)\\.ts$)',
      },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'no-unresolved-import',
      comment: 'An import that is not resolved would escape the other rules.',
      severity: 'error',
      from: {},
      to: { path: '^\\.', couldNotResolve: true },
    },
  ],
  options: {
    // TypeScript 7 has no compiler API. The swc parser also reports type-only imports.
    parser: 'swc',
    exclude: 'node_modules',
    enhancedResolveOptions: { extensions: ['.ts', '.js', '.json'] },
  },
};
