import { existsSync, readFileSync } from 'node:fs';
import './setup.mjs';
import { EDITOR_RERUNS_FILE, exitWithError, runNpm } from './tools.mjs';

const scripts = ['lint', 'typecheck', 'lint:python', 'test:unit', 'test:sdk', 'test:tap', 'test:editor'];
const failedScripts = scripts.filter((script) => !runNpm('run', script));
const reruns = existsSync(EDITOR_RERUNS_FILE) ? readFileSync(EDITOR_RERUNS_FILE, 'utf8').split('\n') : [];
console.log([`\nEditor test files that were run again: ${reruns.length}`, ...reruns].join('\n  '));
if (failedScripts.length > 0) exitWithError(`Failed: ${failedScripts.join(', ')}`);
