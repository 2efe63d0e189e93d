import * as vscode from 'vscode';
import type { Run } from '../../run/api';
import { type CheckPlan, CheckSession } from '../../run/replay/check-session';
import type { RunEventOfType, RunFailure } from '../../trace/events';
import { escapeForTerminal } from '../../trace/terminal-text';
import { resolveTree } from '../../tree/inherit';
import { requireTrust } from '../environment/environment-service';
import { debugReplay } from '../replay/replay';
import { createRecordingPlan, type ResolvedRecording, resolveRecording } from '../replay/resolve-recording';
import type { ReplayServices } from '../replay/services';

function createTestMessage(
  failure: RunFailure,
  { tree }: ResolvedRecording,
  difference?: RunEventOfType<'difference'>,
) {
  const message = difference
    ? vscode.TestMessage.diff(failure.message, difference.recorded, difference.now)
    : new vscode.TestMessage([failure.message, failure.traceback].filter(Boolean).join('\n\n'));
  const declarationSpan = tree && resolveTree(tree).byPath.get(difference?.node ?? '')?.node.span;
  const location = failure.source ?? declarationSpan;
  if (location)
    message.location = new vscode.Location(
      vscode.Uri.file(location.file),
      new vscode.Position(location.line, 0),
    );
  if (failure.kind === 'differs') message.contextValue = 'agentTree.differs';
  return message;
}

/**
 * Replays a recording in the debugger, which creates its own plan. Resolves to undefined if no run starts.
 */
function startDebugRun({ launcher }: ReplayServices, source: ResolvedRecording) {
  const { path } = source.recording;
  const listeners: vscode.Disposable[] = [];
  return new Promise<Run | undefined>((resolve, reject) => {
    listeners.push(
      launcher.onDidStart(({ plan, run }) => plan.request.replay?.recording.path === path && resolve(run)),
      vscode.debug.onDidTerminateDebugSession(
        ({ configuration }) => configuration.replay === path && resolve(undefined),
      ),
    );
    debugReplay(source).then((started) => started || resolve(undefined), reject);
  }).finally(() => vscode.Disposable.from(...listeners).dispose());
}

export type TestProfile = 'replay' | 'realTools' | 'debug';

/** One test run, started from the Testing view. */
class TestSession {
  private readonly checkSession: CheckSession;

  constructor(
    private readonly services: ReplayServices,
    private readonly run: vscode.TestRun,
    private readonly profile: TestProfile,
  ) {
    const options = profile === 'realTools' ? { realTools: true } : {};
    this.checkSession = new CheckSession(options, profile === 'debug' ? 1 : undefined);
  }

  async checkAll(items: readonly vscode.TestItem[]) {
    for (const item of items) this.run.enqueued(item);
    await this.checkSession.map(items, (item) =>
      this.checkTest(item).catch((error: Error) =>
        this.run.errored(item, new vscode.TestMessage(error.message)),
      ),
    );
  }

  private startRun(source: ResolvedRecording, plan: CheckPlan) {
    if (this.profile === 'debug') return startDebugRun(this.services, source);
    return this.services.launcher.start({ ...createRecordingPlan(source, plan), isHidden: true });
  }

  private async checkTest(item: vscode.TestItem) {
    const { run } = this;
    const source = await resolveRecording(this.services, item.uri?.fsPath ?? '');
    let startedAt = 0;
    const result = await this.checkSession.check(source, async (plan) => {
      if (run.token.isCancellationRequested) return undefined;
      startedAt = performance.now();
      run.started(item);
      const process = await this.startRun(source, plan);
      if (!process) return undefined;
      const cancellation = run.token.onCancellationRequested(() => process.stop());
      void process.ended.then(() => cancellation.dispose());
      return process;
    });
    if (!result || result.end.status === 'stopped') return run.skipped(item);
    const { failure, notes, firstDifference } = result;
    const line = failure
      ? `✗ ${item.label}\n${failure.message}\n${failure.diff ?? ''}`
      : [`✓ ${item.label}`, ...notes].join('\n');
    run.appendOutput(escapeForTerminal(`${line}\n`).replaceAll('\n', '\r\n'), undefined, item);
    const duration = performance.now() - startedAt;
    if (failure) run.failed(item, createTestMessage(failure, source, firstDifference), duration);
    else run.passed(item, duration);
  }
}

export async function runTests(
  services: ReplayServices,
  run: vscode.TestRun,
  items: readonly vscode.TestItem[],
  profile: TestProfile,
) {
  if (requireTrust()) await new TestSession(services, run, profile).checkAll(items);
  run.end();
}
