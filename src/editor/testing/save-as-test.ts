import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import type { Run } from '../../run/api';
import { NO_AGENT_RECORDED_MESSAGE } from '../../run/replay/check';
import { saveAsTest } from '../../run/replay/save-test';
import { prepareRecordAgain, prepareReplay } from '../../run/replay/workflows';
import { RUN_FILE_SUFFIX } from '../../trace/store/file-format';
import { executeCommand } from '../commands';
import { escapeLinks, showNotification } from '../notifications';
import {
  confirmRecordedProgram,
  createRecordingPlan,
  type ResolvedRecording,
  resolveRecording,
} from '../replay/resolve-recording';
import type { ReplayServices } from '../replay/services';
import type { SavedTests } from './saved-tests';

const TEST_DIRECTORY = 'tests/runs';

/** `name`, or `name-2` and so on if a test has that name. */
function findUnusedName(projectRoot: string, name: string) {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!existsSync(join(projectRoot, TEST_DIRECTORY, candidate + RUN_FILE_SUFFIX))) return candidate;
  }
}

function promptForTestPath({ recording, projectRoot }: ResolvedRecording) {
  const words = (recording.header.message ?? '').toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['run'];
  const name = findUnusedName(projectRoot, words.slice(0, 6).join('-').slice(0, 60));
  return vscode.window.showInputBox({
    title: 'Save as Test',
    prompt: 'Where in the project? The file holds the whole conversation, with known secrets masked.',
    value: `${TEST_DIRECTORY}/${name}${RUN_FILE_SUFFIX}`,
    valueSelection: [TEST_DIRECTORY.length + 1, TEST_DIRECTORY.length + 1 + name.length],
    ignoreFocusOut: true,
    validateInput(input) {
      if (!input.endsWith(RUN_FILE_SUFFIX)) return `The name must end in ${RUN_FILE_SUFFIX}.`;
      if (/^[\\/]|:|(?:^|[\\/])\./.test(input))
        return 'Enter a relative path inside the project, outside hidden directories.';
      if (!existsSync(join(projectRoot, input))) return undefined;
      return {
        message: 'A test with this name exists.',
        severity: vscode.InputBoxValidationSeverity.Warning,
      };
    },
  });
}

export async function saveRunAsTest(source: ResolvedRecording, tests: SavedTests) {
  const { recording, projectRoot } = source;
  if (recording.instances.size === 0) throw new Error(NO_AGENT_RECORDED_MESSAGE);
  // A run that cannot be replayed would be a test that can never pass.
  prepareReplay(source);
  const relativePath = await promptForTestPath(source);
  if (relativePath === undefined) return;
  const path = join(projectRoot, relativePath);
  const overwrite = existsSync(path);
  const prompt = escapeLinks(`Replace ${relativePath}?`);
  const dialogOptions = { modal: true, detail: 'The test that is saved there will be lost.' };
  if (overwrite && !(await vscode.window.showWarningMessage(prompt, dialogOptions, 'Replace'))) return;
  await saveAsTest(recording.path, path, recording.header.test ?? {}, { overwrite });
  const item = tests.addTest(vscode.Uri.file(path));
  const revealTest = () => vscode.commands.executeCommand('vscode.revealTestInExplorer', item);
  void showNotification('info', `Saved ${relativePath}.`, item && { 'Show in Testing': revealTest });
}

/** Runs the test's program in full. `replaceAfterRun` decides whether the new run replaces the file. */
export async function recordTestAgain(services: ReplayServices, path: string, tests: SavedTests) {
  const source = await resolveRecording(services, path);
  const { plan, replaceAfterRun } = prepareRecordAgain(source);
  const name = basename(path);
  const detail =
    plan.mode === 'live'
      ? 'This runs it in full, with the real model and your real tools.'
      : 'This rehearses it again, which is free.';
  const prompt = escapeLinks(`Replace ${name} with a new recording?`);
  if (!(await confirmRecordedProgram(services, source))) return;
  if (!(await vscode.window.showWarningMessage(prompt, { modal: true, detail }, 'Record Again'))) return;
  // Run Again repeats the plan, and must not replace the test a second time without confirmation.
  let isReplaced = false;
  const replaceTestFile = async (run: Run, recordedPath: string) => {
    if (isReplaced) return;
    const { rejection } = await replaceAfterRun(recordedPath, () => run.ended);
    const showRun = () => executeCommand('showRun', { path: recordedPath });
    if (rejection) return showNotification('warning', rejection, { 'Show New Run': showRun });
    isReplaced = true;
    tests.addTest(vscode.Uri.file(path));
    return showNotification('info', `Recorded ${name} again.`);
  };
  await services.launcher.start({
    ...createRecordingPlan(source, plan),
    onStart: (run, recordedPath) =>
      void replaceTestFile(run, recordedPath).catch((error: Error) => {
        run.stop();
        return showNotification('error', error.message);
      }),
  });
}
