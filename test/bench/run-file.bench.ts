import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EventMasker } from '../../src/trace/masking/event-masker';
import { openRunFile } from '../../src/trace/store/run-file';
import { RowBrowser } from '../../src/trace/view/row-browser';
import { createWideRun, ScriptedRun } from '../support/scripted-run';
import { createTempDirectory } from '../support/temp-directory';
import { formatCountLabel, measureMedianTime, reportMetric } from './support/report';
import { SIZES } from './support/workloads';

test.each(SIZES.steps)('a run file of %i steps', async (steps) => {
  const path = createWideRun(steps).write(join(createTempDirectory(), 'wide.agentrun'));
  const { file, index } = await openRunFile(path);
  reportMetric(
    `Read and index a run file, ${formatCountLabel(steps, 'steps')}`,
    await measureMedianTime(3, () => openRunFile(path)),
  );

  const browser = new RowBrowser(index, file);
  const searchRows = async (run: number) => {
    browser.setFilter({ text: `record ${steps - 2 - 2 * run} of` });
    await browser.search?.scanNewEvents();
    browser.invalidate();
    expect(browser.getRowList().matches).toBe(2);
  };
  reportMetric(
    `Search all content, ${formatCountLabel(steps, 'steps')}`,
    await measureMedianTime(3, searchRows),
  );
});

test('run file size and masking time', async () => {
  const measureBytesPerCall = (calls: number) => {
    const run = new ScriptedRun().startAgent('/root', '');
    for (let call = 0; call < calls; call++)
      run.endModelCall(run.startModelCall('/root', `Message ${call}`), 'Fine');
    return statSync(run.write(join(createTempDirectory(), 'long.agentrun'))).size / calls;
  };
  reportMetric(
    'Run file per call, a conversation of 10,000 over one of 100',
    measureBytesPerCall(1e4) / measureBytesPerCall(100),
    1.1,
    'times',
  );

  const { events } = createWideRun(10_000);
  const masker = new EventMasker([{ name: 'MISTRAL_API_KEY', value: 'Zq8mT3vLw0PnXc7RbY2kHd5JfGs9AeU1' }]);
  reportMetric(
    'Mask 10,000 steps',
    await measureMedianTime(3, () => events.flatMap((event) => masker.maskEvent(event))),
  );
});
