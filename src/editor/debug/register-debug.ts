import * as vscode from 'vscode';
import { registerCommand } from '../commands';
import type { LaunchPlanner } from '../launch/planner';
import { DEBUG_TYPE, DebugConfigurationResolver } from './configurations';
import { createEditorDebugHost, type DebugServices } from './editor-host';

async function createInlineAdapter(session: vscode.DebugSession, services: DebugServices) {
  const { DebugAdapter } = await import('../../debug/adapter');
  const messageEmitter = new vscode.EventEmitter<vscode.DebugProtocolMessage>();
  const adapter = new DebugAdapter(createEditorDebugHost(session, services), (message) =>
    messageEmitter.fire(message),
  );
  return new vscode.DebugAdapterInlineImplementation({
    onDidSendMessage: messageEmitter.event,
    handleMessage: (message) => adapter.receive(message),
    dispose: () => adapter.close().finally(() => messageEmitter.dispose()),
  });
}

export function registerDebug(services: DebugServices, planner: LaunchPlanner): vscode.Disposable {
  const configurationResolver = new DebugConfigurationResolver(services.analysis, planner);
  return vscode.Disposable.from(
    vscode.debug.registerDebugConfigurationProvider(DEBUG_TYPE, configurationResolver),
    vscode.debug.registerDebugAdapterDescriptorFactory(DEBUG_TYPE, {
      createDebugAdapterDescriptor: (session) => createInlineAdapter(session, services),
    }),
    registerCommand('debug', async (argument?: unknown) => {
      const config = await configurationResolver.promptForConfiguration(argument);
      if (!config) return;
      await vscode.debug.startDebugging(
        vscode.workspace.getWorkspaceFolder(vscode.Uri.file(config.program)),
        config,
      );
    }),
  );
}
