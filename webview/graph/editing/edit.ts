import { create } from 'zustand';
import { getErrorMessage } from '../../../src/common/error-message';
import type { GraphCommand } from '../../../src/protocol/graph';
import type { EditChoice, EditRejection } from '../../../src/refactor/plan';
import type { EditIntent, EditRequest } from '../../../src/tree/edit-intent';
import { showToast } from '../chrome/toast';
import { graphHost, runGraphCommand, selectAgent } from '../state/host';
import { useGraph } from '../state/store';

interface ChoicePrompt {
  choice: EditChoice;
  respond(request: EditRequest | undefined): void;
}

export const useDialogs = create<{ prompt?: ChoicePrompt; newSubagentParent?: string }>(() => ({}));

function promptForChoice(choice: EditChoice): Promise<EditRequest | undefined> {
  return new Promise((resolve) => {
    useDialogs.getState().prompt?.respond(undefined);
    const submitResponse: ChoicePrompt['respond'] = (request) => {
      useDialogs.setState({ prompt: undefined });
      resolve(request);
    };
    useDialogs.setState({ prompt: { choice, respond: submitResponse } });
  });
}

export type SubmitEditResult = { kind: 'applied' | 'cancelled' } | EditRejection;

let latestEdit: Promise<unknown> = Promise.resolve();

/** Submits `intent`, and prompts the user for each choice that the edit requires. */
export function submitEdit(intent: EditIntent): Promise<SubmitEditResult> {
  const result = requestEditWithPrompts(intent);
  latestEdit = result;
  return result;
}

/**
 * Waits for the pending edit: the click that starts the run may also have submitted a text input by blurring
 * it.
 */
export async function startRunAfterEdits(command: GraphCommand): Promise<void> {
  await latestEdit;
  runGraphCommand(command);
}

async function requestEditWithPrompts(intent: EditIntent): Promise<SubmitEditResult> {
  const { tree, selected } = useGraph.getState();
  let request: EditRequest | undefined = tree && { tree: tree.ref, intent };
  while (request) {
    const outcome = await graphHost.request('applyEdit', request).catch(convertErrorToRejection);
    if (outcome.kind === 'refused') return outcome;
    if (outcome.kind === 'applied') {
      // A text input is submitted on blur, and the click that blurred it may have selected another agent.
      const changesStructure = !('field' in intent) && intent.kind !== 'rename';
      if (changesStructure || useGraph.getState().selected === selected) selectAgent(outcome.select);
      showToast({ text: outcome.label, action: { label: 'Undo', run: () => runHistoryAction('undo') } });
      return outcome;
    }
    request = await promptForChoice(outcome);
  }
  return { kind: 'cancelled' };
}

function convertErrorToRejection(error: unknown): EditRejection {
  return { kind: 'refused', reason: getErrorMessage(error) };
}

export function showRejectionToast({ reason, at }: EditRejection): void {
  showToast({
    text: reason,
    isError: true,
    action: at && { label: 'Go to Line', run: () => graphHost.notify('revealLocation', at) },
  });
}

/** Shows a rejection in a toast, for an edit that has no form. */
export async function submitEditWithToast(intent: EditIntent): Promise<void> {
  const result = await submitEdit(intent);
  if (result.kind === 'refused') showRejectionToast(result);
}

export async function runHistoryAction(action: 'undo' | 'redo' | 'save'): Promise<void> {
  await latestEdit;
  const { tree, editorState } = useGraph.getState();
  if (!tree) return;
  const label = action === 'save' ? undefined : editorState.history[action];
  const reason = await graphHost
    .request('runHistoryAction', { tree: tree.ref, action })
    .catch((error) => convertErrorToRejection(error).reason);
  if (reason) showRejectionToast({ kind: 'refused', reason });
  else if (label) showToast({ text: `${action === 'undo' ? 'Undone' : 'Redone'}: ${label}` });
}
