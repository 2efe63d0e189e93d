import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { EDITOR_RERUNS_FILE, REPOSITORY_ROOT, runProgram } from './tools.mjs';

const resultsPath = 'test-results/editor.json';
const runVitest = (...args) =>
  runProgram(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', '--project', 'editor', ...args]);

for (const path of [resultsPath, EDITOR_RERUNS_FILE]) rmSync(path, { force: true });
if (
  !runVitest('--reporter=default', '--reporter=json', `--outputFile=${resultsPath}`, ...process.argv.slice(2))
) {
  // A real window can drop a click. The tests of a file share one editor, so a failed file is rerun once in
  // full.
  const fileResults = existsSync(resultsPath)
    ? JSON.parse(readFileSync(resultsPath, 'utf8')).testResults
    : [];
  const failedFiles = fileResults.filter(({ status }) => status === 'failed').map(({ name }) => name);
  if (failedFiles.length > 0)
    console.error(`\nRunning these once more, in a new editor:\n${failedFiles.join('\n')}`);
  if (failedFiles.length === 0 || !runVitest(...failedFiles)) process.exitCode = 1;
  const reruns = fileResults
    .filter(({ status }) => status === 'failed')
    .map(({ name, assertionResults }) => {
      const title = assertionResults.find(({ status }) => status === 'failed')?.title ?? 'setup';
      return `${relative(REPOSITORY_ROOT, name)}, after a failure in "${title}"`;
    });
  if (reruns.length > 0) writeFileSync(EDITOR_RERUNS_FILE, reruns.join('\n'));
}
