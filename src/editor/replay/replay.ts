import * as vscode from 'vscode';
import type { Run } from '../../run/api';
import { prepareReplay } from '../../run/replay/workflows';
import type { RunEventOfType } from '../../trace/events';
import type { Tree } from '../../tree/model';
import { executeCommand } from '../commands';
import { showNotification } from '../notifications';
import { saveReplayOrigin } from './origins';
import { createRecordingPlan, type ResolvedRecording } from './resolve-recording';
import type { ReplayServices } from './services';

const MATCH_MESSAGE_TIMEOUT_MS = 8000;
let matchStatusMessage: vscode.Disposable | undefined;

/** Resolves to the run's end and first difference. Must be called before the run's first event. */
async function waitForReplayResult(run: Run) {
  let difference: RunEventOfType<'difference'> | undefined;
  run.onEvents((events) => {
    difference ??= events.find((event) => event.type === 'difference');
  });
  const end = await run.ended;
  return { end, difference };
}

async function reportReplayResult(
  { diffs, selection }: ReplayServices,
  { recording, tree }: ResolvedRecording,
  run: Run,
) {
  matchStatusMessage?.dispose();
  const { end, difference } = await waitForReplayResult(run);
  const changes = end.verification?.changes.map(({ text }) => `${text}.`) ?? [];
  const startRerun = () => executeCommand('rerunChanged', { run: recording.path });
  const buttons = recording.hasMockResults ? undefined : { 'Re-run What Changed': startRerun };
  if (end.status === 'completed' && changes.length > 0) {
    await showNotification('warning', `${changes.join(' ')} The replay used the recorded results.`, buttons);
  } else if (end.status === 'completed') {
    matchStatusMessage = vscode.window.setStatusBarMessage(
      '$(pass) The replay matches its recording',
      MATCH_MESSAGE_TIMEOUT_MS,
    );
  }
  if (end.failure?.kind !== 'differs') return;
  if (difference) {
    const { node, instance, recorded, now } = difference;
    if (tree && node !== null) selection.select({ tree: tree.ref, path: node }, 'trace');
    await diffs.open(`${node || instance}: Recorded ↔ Now`, recorded, now);
  }
  await showNotification('warning', end.failure.message, buttons);
}

export function startReplay(services: ReplayServices, source: ResolvedRecording) {
  return services.launcher.start({
    ...createRecordingPlan(source, prepareReplay(source)),
    handledFailures: ['differs'],
    onStart(run, path) {
      saveReplayOrigin(services, path, source.recording.path);
      void reportReplayResult(services, source, run);
    },
  });
}

/** Starts a debug session for the tree, with `launchAttributes` added to its configuration. */
export function debugTree({ ref }: Tree, name: string, launchAttributes: object) {
  return vscode.debug.startDebugging(vscode.workspace.getWorkspaceFolder(vscode.Uri.file(ref.file)), {
    type: 'agent-tree',
    request: 'launch',
    name,
    program: `${ref.file}:${ref.variable}`,
    ...launchAttributes,
  });
}

export function debugReplay({ recording, tree }: ResolvedRecording) {
  if (!tree)
    throw new Error('The tree of this recording is not in this workspace, so it cannot be debugged.');
  return debugTree(tree, `Replay ${tree.root.name}`, { replay: recording.path });
}
