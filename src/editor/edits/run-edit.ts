import * as vscode from 'vscode';
import { type EditChoice, type EditRejection, formatImpact } from '../../refactor/plan';
import type { EditRequest } from '../../tree/edit-intent';
import type { RunEdit } from '../edit-runner';
import { escapeLinks, showNotification } from '../notifications';
import { revealSource } from '../reveal';
import type { Selection } from '../selection';
import type { EditService } from './edit-service';

export function createRunEdit(edits: EditService, selection: Selection): RunEdit {
  return async function runEdit(request) {
    const outcome = await edits.applyEdit(request);
    if (outcome.kind === 'applied')
      return selection.select({ tree: request.tree, path: outcome.select }, 'edits');
    if (outcome.kind === 'refused') return showRejection(outcome);
    const confirmedRequest = await promptForChoice(outcome);
    if (confirmedRequest) await runEdit(confirmedRequest);
  };
}

export function showRejection({ reason, at }: EditRejection): void {
  void showNotification('warning', reason, at && { 'Go to Code': () => revealSource(at) });
}

const MAX_DISPLAYED_CHANGES = 8;

async function promptForChoice({ question, options }: EditChoice): Promise<EditRequest | undefined> {
  const sections = options.map(({ label, impact }) => {
    const changes = impact.length > 0 ? formatImpact(impact, MAX_DISPLAYED_CHANGES) : ['No setting changes.'];
    return [...(options.length > 1 ? [`${label}:`] : []), ...changes].join('\n');
  });
  const detail = escapeLinks(sections.join('\n\n'));
  const buttons = options.map(({ label, request }) => ({ title: label, request }));
  return (
    await vscode.window.showInformationMessage(escapeLinks(question), { modal: true, detail }, ...buttons)
  )?.request;
}
