import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { formatCount } from '../../common/format-count';
import { type AccountConnection, AccountError } from '../../mistral/connection';
import { type DeployedTrace, readTrace } from '../../mistral/deployed-traces';
import { Masker } from '../../trace/masking/masker';
import { getDeclaredText } from '../../tree/values';
import { showNotification } from '../notifications';
import { collectWorkspaceSecrets, type ImportChannel, type ImportServices, openSpans } from './importer';
import { type TraceFilters, TraceSearch } from './trace-search';

const REQUIRED_ROLES_MESSAGE =
  'Reading traces takes an Enterprise organization and the role Org Admin, Workspace Admin or Observability Viewer.';

/** The search filters, which persist until the window closes. */
const filters: TraceFilters = { agent: undefined, time: 'last 24 hours', status: 'any' };

/** Sends the trace's spans to `worker`. Rejects with a `CancellationError` when the user cancels. */
function downloadTrace(connection: AccountConnection, trace: DeployedTrace, worker: ImportChannel) {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: 'Reading the trace',
    cancellable: true,
  };
  return vscode.window.withProgress(options, async (progress, token) => {
    const abortController = new AbortController();
    token.onCancellationRequested(() => abortController.abort());
    const onWait = (seconds: number) =>
      progress.report({ message: `Mistral is busy. Trying again in ${seconds} s` });
    let reportedCount = 0;
    try {
      await readTrace({ ...connection, signal: abortController.signal, onWait }, trace, async (spans) => {
        const count = await worker.request('addSpans', spans);
        const total = Math.max(trace.spans, count, 1);
        progress.report({
          message: `${count} of ${formatCount(total, 'span')}`,
          increment: (100 * (count - reportedCount)) / total,
        });
        reportedCount = count;
      });
    } catch (error) {
      throw token.isCancellationRequested ? new vscode.CancellationError() : error;
    }
  });
}

/** With `preselectedTrace`, the search is skipped. */
export async function openDeployedRun(
  services: ImportServices,
  preselectedTrace?: DeployedTrace,
): Promise<void> {
  const { account, analysis } = services;
  const connection = await account.requireConnection();
  if (!connection) return;
  await Promise.all([analysis.waitUntilCurrent(), account.ready]);
  const agentNames = analysis.trees.flatMap(
    ({ root }) => (root.kind === 'agent' && getDeclaredText(root, 'name')) || [],
  );
  let trace = preselectedTrace;
  try {
    trace ??= await new TraceSearch(
      connection,
      filters,
      new Masker(collectWorkspaceSecrets(services)),
      agentNames,
    ).run();
    const selectedTrace = trace;
    if (!selectedTrace) return;
    await openSpans(services, `Studio's trace ${selectedTrace.id}`, (worker) =>
      downloadTrace(connection, selectedTrace, worker),
    );
  } catch (error) {
    if (error instanceof vscode.CancellationError) return;
    const failureSummary = trace ? 'The trace cannot be opened.' : 'Studio cannot be searched.';
    const advice =
      error instanceof AccountError && error.kind === 'forbidden' ? ` ${REQUIRED_ROLES_MESSAGE}` : '';
    const retryOpenRun = () => openDeployedRun(services, trace);
    // Reset the filters: if Studio rejected them, the search would fail again before they could be changed.
    if (!trace && error instanceof AccountError && ['other', 'timeout'].includes(error.kind)) {
      Object.assign(filters, { agent: undefined, time: 'last 24 hours' });
    }
    const buttons = error instanceof AccountError ? account.getRecoveryButtons(error, retryOpenRun) : {};
    void showNotification('error', `${failureSummary} ${getErrorMessage(error)}${advice}`, buttons);
  }
}
