import type * as vscode from 'vscode';
import { getErrorMessage } from '../common/error-message';
import type { CommandName } from './command-names';
import { registerRowCommand } from './commands';
import { requireTrust } from './environment/environment-service';
import { logError } from './log';
import { showNotification } from './notifications';
import { compareSelectedRuns } from './replay/compare';
import { DiffDocuments } from './replay/diff-documents';
import { chooseRecording } from './replay/origins';
import { debugReplay, startReplay } from './replay/replay';
import { startRerun } from './replay/rerun';
import { rerunFromHere } from './replay/rerun-from-here';
import type { ResolvedRecording } from './replay/resolve-recording';
import { RunAloneCommand } from './replay/run-alone';
import type { BaseReplayServices, ReplayServices } from './replay/services';
import { editTestOptions } from './testing/edit-test-options';
import { recordTestAgain, saveRunAsTest } from './testing/save-as-test';
import { SavedTests } from './testing/saved-tests';

type CommandHandler = (...args: unknown[]) => unknown;

function registerReportingCommand(name: CommandName, handler: CommandHandler) {
  return registerRowCommand(name, async (...args: unknown[]) => {
    try {
      await handler(...args);
    } catch (error) {
      logError(error);
      void showNotification('error', getErrorMessage(error));
    }
  });
}

/** Registers the commands that use a recording: replay, re-run, comparison and tests. */
export function registerReplay(context: vscode.ExtensionContext, baseServices: BaseReplayServices): void {
  const services: ReplayServices = { ...baseServices, context, diffs: new DiffDocuments() };
  const tests = new SavedTests(services);
  const runAloneCommand = new RunAloneCommand(services);
  const registerTrustedCommand = (name: CommandName, handler: CommandHandler) =>
    registerReportingCommand(name, (...args) => requireTrust() && handler(...args));
  const registerRecordingCommand = (
    name: CommandName,
    title: string,
    handler: (source: ResolvedRecording) => unknown,
  ) =>
    registerTrustedCommand(name, async (argument) => {
      const source = await chooseRecording(services, argument, title);
      if (source) await handler(source);
    });
  context.subscriptions.push(
    services.diffs,
    tests,
    registerRecordingCommand('replay', 'Replay', (source) => startReplay(services, source)),
    registerRecordingCommand('debugReplay', 'Replay in the Debugger', debugReplay),
    registerRecordingCommand('rerunChanged', 'Re-run What Changed', (source) => startRerun(services, source)),
    registerTrustedCommand('rerunFromHere', (argument) => rerunFromHere(services, argument)),
    registerTrustedCommand('runAlone', (...nodes) => runAloneCommand.run(nodes)),
    registerReportingCommand('compareRuns', (argument, selected) =>
      compareSelectedRuns(services, argument, selected),
    ),
    registerRecordingCommand('saveAsTest', 'Save as Test', (source) => saveRunAsTest(source, tests)),
    registerTrustedCommand('recordAgain', async (argument) => {
      const path = await tests.chooseTest(argument);
      if (path) await recordTestAgain(services, path, tests);
    }),
    registerReportingCommand('editTestOptions', async (argument) => {
      const path = await tests.chooseTest(argument);
      if (path) await editTestOptions(path);
    }),
  );
}
