import * as vscode from 'vscode';
import type { EditRequest } from '../../tree/edit-intent';
import type { Tree } from '../../tree/model';
import type { Fix, RuleFinding } from '../../tree/rules/finding';
import { createSuppressionEdit } from '../../tree/rules/suppression';
import type { Analysis } from '../analysis/analysis';
import { spanToRange, uriToProjectPath } from '../analysis/locations';
import { getCommandId, registerCommand } from '../commands';
import type { RunEdit } from '../edit-runner';
import { getSetting, updateSetting } from '../settings';
import { createDiagnostic } from './diagnostics';

const { QuickFix } = vscode.CodeActionKind;

function createTextEdit(
  document: vscode.TextDocument,
  range: vscode.Range,
  text: string,
): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, text);
  return edit;
}

function createFixAction(document: vscode.TextDocument, tree: Tree, fix: Fix): vscode.CodeAction {
  const action = new vscode.CodeAction(fix.title, QuickFix);
  if (fix.kind === 'respell') {
    const range = spanToRange(fix.span);
    action.edit = createTextEdit(document, range, document.getText(range).replace(fix.from, fix.to));
    action.isPreferred = true;
  } else {
    const request: EditRequest = { tree: tree.ref, intent: fix.intent, confirmed: true };
    action.command = { title: fix.title, command: getCommandId('applyFix'), arguments: [request] };
  }
  return action;
}

/** Errors get no such action, since the SDK would still reject the tree. */
function createSilenceActions(
  document: vscode.TextDocument,
  { rule, severity, span }: RuleFinding,
): vscode.CodeAction[] {
  if (severity === 'error') return [];
  const workspaceAction = new vscode.CodeAction(`Silence ${rule} in this workspace`, QuickFix);
  workspaceAction.command = {
    title: workspaceAction.title,
    command: getCommandId('silenceRule'),
    arguments: [rule, document.uri],
  };
  const line = document.lineAt(span.line);
  const change = createSuppressionEdit(line.text, rule);
  if (!change) return [workspaceAction];
  const lineAction = new vscode.CodeAction(`Silence ${rule} on this line`, QuickFix);
  lineAction.edit = createTextEdit(
    document,
    new vscode.Range(span.line, change.start, span.line, change.end),
    change.text,
  );
  return [lineAction, workspaceAction];
}

async function silenceRule(rule: string, uri: vscode.Uri): Promise<void> {
  await updateSetting('ignoredRules', [...getSetting('ignoredRules', uri), rule], uri);
}

export function registerQuickFixes(
  selector: vscode.DocumentSelector,
  analysis: Analysis,
  runEdit: RunEdit,
): vscode.Disposable {
  async function provideCodeActions(document: vscode.TextDocument, range: vscode.Range) {
    await analysis.waitUntilCurrent();
    const file = uriToProjectPath(document.uri);
    const actions = new Map<string, vscode.CodeAction>();
    for (const tree of analysis.getTreesUsingFile(file).filter(({ stale }) => !stale)) {
      for (const problem of await analysis.getProblemsAndHints(tree.ref)) {
        const { span, fixes = [] } = problem;
        if (span.file !== file || span.line !== range.start.line) continue;
        for (const action of [
          ...fixes.map((fix) => createFixAction(document, tree, fix)),
          ...createSilenceActions(document, problem),
        ]) {
          action.diagnostics = [createDiagnostic(problem)];
          // A declaration at several nodes has the same problem at each.
          if (!actions.has(action.title)) actions.set(action.title, action);
        }
      }
    }
    return [...actions.values()];
  }
  return vscode.Disposable.from(
    vscode.languages.registerCodeActionsProvider(
      selector,
      { provideCodeActions },
      { providedCodeActionKinds: [QuickFix] },
    ),
    registerCommand('applyFix', runEdit),
    registerCommand('silenceRule', silenceRule),
  );
}
