import * as vscode from 'vscode';
import type { Analysis } from '../analysis/analysis';
import type { RunEdit } from '../edit-runner';
import type { Selection } from '../selection';
import { onSettingChange } from '../settings';
import { createCodeLensProvider } from './code-lens';
import { syncCursorWithSelection } from './cursor';
import { publishDiagnostics } from './diagnostics';
import { createHoverProvider } from './hover';
import { createInlayHintsProvider } from './inlay-hints';
import { LensViewport } from './lens-viewport';
import { registerQuickFixes } from './quick-fixes';

export const PYTHON_SELECTOR = { language: 'python', scheme: 'file' };

export function registerPythonEditor(
  analysis: Analysis,
  selection: Selection,
  runEdit: RunEdit,
): vscode.Disposable {
  const refreshEmitter = new vscode.EventEmitter<void>();
  const lensViewport = new LensViewport(() => refreshEmitter.fire());
  return vscode.Disposable.from(
    refreshEmitter,
    lensViewport,
    analysis.onDidChange(() => refreshEmitter.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => refreshEmitter.fire()),
    onSettingChange(() => refreshEmitter.fire()),
    vscode.languages.registerInlayHintsProvider(
      PYTHON_SELECTOR,
      createInlayHintsProvider(analysis, refreshEmitter.event),
    ),
    vscode.languages.registerCodeLensProvider(
      PYTHON_SELECTOR,
      createCodeLensProvider(analysis, lensViewport, refreshEmitter.event),
    ),
    vscode.languages.registerHoverProvider(PYTHON_SELECTOR, createHoverProvider(analysis)),
    publishDiagnostics(analysis),
    registerQuickFixes(PYTHON_SELECTOR, analysis, runEdit),
    syncCursorWithSelection(analysis, selection),
  );
}
