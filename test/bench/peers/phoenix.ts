/** Drives Arize Phoenix. */
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { vi } from 'vitest';
import { getToolPythonPath } from '../../../scripts/tools.mjs';
import { measurePageHeap } from '../support/memory';
import { computeMedian, measureMedian, measureMedianTime } from '../support/report';
import { measureRenderTime, prepareClick } from '../support/stopwatch';
import { sendTrace, type Trace } from '../support/traces';
import { withPage, withServer } from './server';

/** `.span-node-wrap` would match the loading skeleton too. */
const ROW = '.span-node__heading';
/** The polling interval of Phoenix's span table. */
const POLL_MS = 2000;

/** `home` is the directory of Phoenix's database. */
export function withPhoenix<Result>(home: string, callback: (phoenix: Phoenix) => Promise<Result>) {
  const command = (port: string) => [
    getToolPythonPath('phoenix'),
    resolve('test/bench/peers/phoenix_serve.py'),
    port,
  ];
  return withServer({ command, home, health: '/healthz' }, (url) => callback(new Phoenix(url)));
}

class Phoenix {
  constructor(private readonly url: string) {}

  /** HTTP 200 means only that a batch is queued, so timing continues until every span is stored. */
  measureIngestion(trace: Trace) {
    return measureMedianTime(1, async () => {
      await sendTrace(this.url, trace);
      const isComplete = async () => (await this.queryStoredTrace(trace))?.numSpans === trace.spans.length;
      await vi.waitUntil(isComplete, { timeout: 400_000, interval: 500 });
    });
  }

  /** Measures the time from a click in the loaded span table to the first trace row, and the heap size. */
  async open(trace: Trace, runCount: number) {
    const tableUrl = await this.getTableUrl(trace);
    const heaps = [];
    const elapsedMs = await measureMedian(runCount, () =>
      withPage(async (page) => {
        await page.goto(tableUrl);
        const click = await prepareClick(page.locator(`tbody a[href*="${trace.id}"]`).first());
        await setTimeout(1000);
        const elapsedMs = await measureRenderTime(page, { selector: ROW }, click);
        await page.getByTestId('span-details').waitFor();
        heaps.push(await measurePageHeap(page));
        return elapsedMs;
      }),
    );
    return { took: elapsedMs, heap: computeMedian(heaps) };
  }

  /**
   * Measures the span table, because an open trace never updates. Send times are spread evenly over
   * `POLL_MS`.
   */
  async measureStepLatency(trace: Trace, runCount: number) {
    const tableUrl = await this.getTableUrl(trace);
    return withPage(async (page) => {
      await page.goto(tableUrl);
      // The default filter lists only root spans.
      await page.locator('.cm-content').first().fill('');
      await page.locator('tbody tr', { hasText: 'execute_tool' }).first().waitFor();
      return measureMedian(runCount, async (run) => {
        await setTimeout(POLL_MS * ((run + 0.5) / runCount));
        const step = trace.extra(run);
        return measureRenderTime(page, { selector: 'tbody tr', text: step.name }, () =>
          sendTrace(this.url, step),
        );
      });
    });
  }

  private async getTableUrl(trace: Trace) {
    return `${this.url}/projects/${(await this.queryStoredTrace(trace)).project.id}/spans`;
  }

  private async queryStoredTrace({ id }: Trace) {
    const query = `{ trace: getTraceByOtelId(traceId: "${id}") { numSpans project { id } } }`;
    const headers = { 'content-type': 'application/json' };
    const reply = await fetch(`${this.url}/graphql`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ query }),
    });
    return (await reply.json()).data.trace;
  }
}
