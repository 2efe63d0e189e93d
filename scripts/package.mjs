import { readFileSync, writeFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import './build.mjs';
import { buildExtensionPage } from './readme.mjs';

const readmePath = 'dist/page.md';
writeFileSync(readmePath, buildExtensionPage(readFileSync('README.md', 'utf8')));
await createVSIX({
  packagePath: 'agent-tree.vsix',
  readmePath,
  dependencies: false,
  allowMissingRepository: true,
});
