/** Generates traces from real SDK spans, and sends them to the receiver as an exporter does. */
import { expect } from 'vitest';
import { encodeRequest } from '../../../src/otlp/protobuf';
import { TracePage } from '../../editor/support/trace-page';
import type { Workbench } from '../../editor/support/workbench';
import { expandRecordedSpans } from '../../support/spans';
import { measureRenderTime } from './stopwatch';

/** The batch size of the Python exporter. */
const BATCH_SIZE = 512;
const TOKENS_PER_CALL = 110;
const MILLISECOND = 1_000_000n;
export const LAST_STEP = 'last_step';

/**
 * Generates a trace that has just ended with `LAST_STEP`. Traces with different `sequenceNumber` values share
 * no id.
 */
export function generateTrace(
  spanCount: number,
  sequenceNumber: number,
  recorded: 'with-content' | 'without-content' = 'with-content',
) {
  const idSuffix = (sequenceNumber + 1).toString(16).padStart(4, '0');
  const id = idSuffix.padStart(32, '0');
  const expandedSpans = expandRecordedSpans(recorded, spanCount - 1, id);
  const shift = BigInt(Date.now()) * MILLISECOND - BigInt(expandedSpans.at(-1).endTimeUnixNano);
  const spans = expandedSpans.map((span) => ({
    ...span,
    spanId: span.spanId.slice(0, -4) + idSuffix,
    parentSpanId: span.parentSpanId && span.parentSpanId.slice(0, -4) + idSuffix,
    startTimeUnixNano: String(BigInt(span.startTimeUnixNano) + shift),
    endTimeUnixNano: String(BigInt(span.endTimeUnixNano) + shift),
  }));
  const root = spans.at(-1);

  const createToolSpan = (name: string, index: number) => ({
    ...root,
    spanId: index.toString(16).padStart(12, 'f') + idSuffix,
    parentSpanId: root.spanId,
    name: `execute_tool ${name}`,
    startTimeUnixNano: String(BigInt(root.endTimeUnixNano) - MILLISECOND + BigInt(index) * 10_000n),
    attributes: [
      ...root.attributes.filter(({ key }) => key === 'gen_ai.conversation.id'),
      { key: 'gen_ai.operation.name', value: { stringValue: 'execute_tool' } },
      { key: 'gen_ai.tool.name', value: { stringValue: name } },
    ],
  });
  spans.splice(-1, 0, createToolSpan(LAST_STEP, 0));

  return {
    id,
    spans,
    tokens: spans.filter(({ name }) => name.startsWith('chat')).length * TOKENS_PER_CALL,
    batches: Array.from({ length: Math.ceil(spanCount / BATCH_SIZE) }, (_, batchIndex) =>
      encodeRequest(spans.slice(batchIndex * BATCH_SIZE, (batchIndex + 1) * BATCH_SIZE)),
    ),
    /** A batch with one more tool call. */
    extra: (index: number) => ({
      name: `extra_${index}`,
      batches: [encodeRequest([createToolSpan(`extra_${index}`, index + 1)])],
    }),
  };
}
export type Trace = ReturnType<typeof generateTrace>;

export async function sendTrace(url: string, { batches }: Pick<Trace, 'batches'>) {
  const headers = { 'content-type': 'application/x-protobuf' };
  for (const body of batches) {
    expect((await fetch(`${url}/v1/traces`, { method: 'POST', headers, body })).status).toBe(200);
  }
}

export const RECEIVER_SETTINGS = { 'agentTree.tracePort': 0 };

export async function startListening(editor: Workbench) {
  await editor.runCommand('Agent Tree: Listen for Traces');
  const url = /http:[\d./:]+\d/.exec(await editor.getNotification('Listening for traces at').innerText())![0];
  await editor.runCommand('Notifications: Clear All Notifications');
  await editor.runCommand('Focus on Agent Trace View');
  const { frame } = await TracePage.find(editor);

  /** Measures the time from the first batch until the complete trace is stored and rendered, in ms. */
  async function receive(trace: Trace) {
    if (await frame.locator('.totals').isVisible()) await editor.runCommand('Agent Tree: Close Run');
    await frame.locator('.totals').waitFor({ state: 'detached' });
    const selector = `.trace[data-standing="completed"]:has(.totals[data-tokens="${trace.tokens}"]) .row`;
    return measureRenderTime(frame, { selector }, () => sendTrace(url, trace));
  }
  return { url, frame, receive };
}
