import { onTestFinished, test } from 'vitest';
import { DapClient } from '../support/dap-client';
import { startMockApi } from '../support/mock-api';
import { createRefundScripts, REFUND_TREE } from '../support/refund-tree';
import { createTempDirectory } from '../support/temp-directory';
import { measureMedianTime, reportMetric } from './support/report';

test('stepping', async () => {
  const calls = 'for (let amount = 0; amount < 40; amount++) await tools.client.refund({amount});';
  const api = await startMockApi(createRefundScripts([1], calls));
  onTestFinished(api.close);
  const dap = new DapClient(createTempDirectory({ 'main.py': REFUND_TREE }), api.env);
  await dap.launch({ message: 'Go.' }, () =>
    dap.request('setFunctionBreakpoints', { breakpoints: [{ name: 'refund', hitCondition: '1' }] }),
  );
  const stop = await dap.waitForStop();
  const stepOver = async () =>
    dap.getScopeVariables((await dap.resumeUntilStop('next', stop)).frames[0], 'Step');
  reportMetric(
    "Debugger: Step Over to the next stack and variables, the SDK's time included",
    await measureMedianTime(31, stepOver),
    50,
  );
});
