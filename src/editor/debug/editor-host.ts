import * as vscode from 'vscode';
import type { DebugHost } from '../../debug/host';
import type { Analysis } from '../analysis/analysis';
import { saveFiles } from '../environment/save-files';
import type { RunManager } from '../history/run-manager';
import type { Launcher } from '../launch/launcher';
import type { ToolModeService } from '../launch/tool-modes';
import type { Selection } from '../selection';
import { resolveProgramTree } from './configurations';

export interface DebugServices {
  analysis: Analysis;
  selection: Selection;
  launcher: Launcher;
  runs: RunManager;
  toolModes: ToolModeService;
}

interface PythonDebuggerApi {
  debug?: { getDebuggerPackagePath?(): Promise<string | undefined> };
}

async function getPythonDebugger(parentSession: vscode.DebugSession) {
  const extension = vscode.extensions.getExtension<PythonDebuggerApi | undefined>('ms-python.debugpy');
  if (!extension) return undefined;
  const debugpy = await (await extension.activate())?.debug?.getDebuggerPackagePath?.();
  const attachDebugger = (port: number) =>
    vscode.debug.startDebugging(
      parentSession.workspaceFolder,
      { type: 'debugpy', request: 'attach', name: 'Python tools', connect: { host: '127.0.0.1', port } },
      // With `compact`, the child would take the focus from our stops.
      { parentSession, lifecycleManagedByParent: true, consoleMode: vscode.DebugConsoleMode.MergeWithParent },
    );
  return {
    path: debugpy && vscode.Uri.joinPath(vscode.Uri.file(debugpy), '..').fsPath,
    attach: attachDebugger,
  };
}

export function createEditorDebugHost(session: vscode.DebugSession, services: DebugServices): DebugHost {
  const { analysis, selection, launcher, runs, toolModes } = services;
  return {
    async findTree(program) {
      // Saving may format the text, which moves the lines that breakpoints are matched against.
      if (!(await saveFiles((await resolveProgramTree(analysis, program)).files)))
        throw new Error('Cannot start debugging: a source file could not be saved.');
      return resolveProgramTree(analysis, program);
    },
    startRun: (tree, { python }, request, attached) =>
      launcher.start(
        { projectRoot: tree.projectRoot, tree: tree.ref, python, request },
        {
          overrides: attached,
          retry: () => vscode.debug.startDebugging(session.workspaceFolder, session.configuration),
        },
      ),
    getGuardedTools: (tree) => Object.keys(toolModes.get(tree.ref)),
    findPythonDebugger: () => getPythonDebugger(session),
    onStop(tree, { node, step, run }) {
      if (node !== undefined) selection.select({ tree: tree.ref, path: node }, 'debugger');
      runs.showStep(run, step);
    },
  };
}
