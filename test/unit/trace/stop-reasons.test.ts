import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { importRun } from '../../../src/otlp/import-run';
import { exportRunFile, readOtlpFile } from '../../../src/otlp/otlp-file';
import type { RunEventOfType } from '../../../src/trace/events';
import { applyStopReason } from '../../../src/trace/stop-reasons';
import { summarizeRun } from '../../../src/trace/summary';
import { ScriptedRun } from '../../support/scripted-run';
import { createTempDirectory } from '../../support/temp-directory';

const endTurn = (stopReason?: string): RunEventOfType<'instanceEnd'> =>
  applyStopReason({
    type: 'instanceEnd',
    at: 9,
    instance: '/root',
    status: 'completed',
    text: 'So',
    stopReason,
  });

test.each([
  [undefined, 'completed', undefined],
  ['iteration_limit', 'completed', 'iterationLimit'],
  ['skipped', 'completed', 'skipped'],
  ['rejected', 'failed', 'rejected'],
  ['constructor', 'failed', 'constructor'],
])('a turn with the stop reason %s is %s', (reason, status, stopReason) => {
  expect(endTurn(reason)).toMatchObject({ status, stopReason, text: 'So' });
});

test('an unknown stop reason is named and is an error, also after an OTLP export and import', async () => {
  const run = new ScriptedRun().startAgent('/root', '');
  run.events.push(endTurn('quota_reached'));
  const directory = createTempDirectory();
  const exported = await buffer(
    exportRunFile(run.end('failed').write(join(directory, 'a.agentrun')), 'json'),
  );
  const [span] = JSON.parse(exported.toString()).resourceSpans[0].scopeSpans[0].spans;
  expect(span.status).toMatchObject({ code: 2, message: expect.stringContaining('quota_reached') });

  // The SDK's own workers send the finish reason without an error status.
  const withoutError = exported
    .toString()
    .replace(JSON.stringify(span.status), '{}')
    .replace('error.type', 'other');
  for (const content of [exported, withoutError]) {
    writeFileSync(join(directory, 'a.json'), content);
    const imported = new ScriptedRun();
    const { events } = importRun(await readOtlpFile(join(directory, 'a.json')), { source: 'a' });
    imported.events.splice(0, 1, ...events);
    expect(summarizeRun(imported.buildIndex())).toMatchObject({
      instances: [{ status: 'failed' }],
      findings: [{ kind: 'stopReason', text: expect.stringContaining('stop reason quota_reached.') }],
    });
  }
});
