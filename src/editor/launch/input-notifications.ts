import { stringifyJson } from '../../common/exact-json';
import { truncateToLine } from '../../common/truncate-to-line';
import type { InputRequest, Run } from '../../run/api';
import type { RunManager } from '../history/run-manager';
import { type NotificationButtons, showNotification } from '../notifications';

/** Longer arguments would be truncated, so their notification has no Allow button. */
const MAX_ARGUMENTS_LENGTH = 200;

function createNotification(request: InputRequest, run: Run): [string, NotificationButtons] {
  const createDecisionHandler = (decision: 'once' | 'deny') => () => run.answer(request.id, { decision });
  switch (request.kind) {
    case 'approval': {
      const input = stringifyJson(request.input);
      const summary = `${request.instance} waits for your approval to call ${request.tool}`;
      if (input.length > MAX_ARGUMENTS_LENGTH)
        return [`${summary}.`, { Deny: createDecisionHandler('deny') }];
      return [
        `${summary} with ${truncateToLine(input, MAX_ARGUMENTS_LENGTH)}.`,
        { Allow: createDecisionHandler('once'), Deny: createDecisionHandler('deny') },
      ];
    }
    case 'signIn':
      return [`${request.instance} waits for you to sign in to ${request.connector}.`, {}];
    case 'clientTool':
      return [`${request.instance} waits for your answer to ${request.tool}.`, {}];
    case 'budget':
      return [request.text, { Continue: createDecisionHandler('once'), Stop: createDecisionHandler('deny') }];
  }
}

/** Shows a notification for each input request of `run` while its trace is not visible. */
export function notifyInputRequests(run: Run, runs: RunManager): void {
  const notifiedIds = new Set<string>();
  const notifyPending = () => {
    if (runs.isRunVisible(run)) return;
    for (const request of run.inputRequests.filter(({ id }) => !notifiedIds.has(id))) {
      notifiedIds.add(request.id);
      const [text, buttons] = createNotification(request, run);
      void showNotification('warning', text, { ...buttons, 'Show in Trace': () => runs.revealRun(run) });
    }
  };
  const stopListening = run.onChange(notifyPending);
  const visibilitySubscription = runs.onDidChange(notifyPending);
  void run.ended.then(() => {
    stopListening();
    visibilitySubscription.dispose();
  });
}
