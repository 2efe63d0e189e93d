import { appendFileSync, mkdirSync } from 'node:fs';

function appendResult(row: object) {
  mkdirSync('test-results', { recursive: true });
  appendFileSync('test-results/bench.jsonl', `${JSON.stringify(row)}\n`);
}

/** Adds a row to the table that `npm run bench` prints. `target` is the upper limit for `value`. */
export function reportMetric(job: string, value: number, target?: number, unit = 'ms') {
  appendResult({ job, value, target, unit });
}

interface Comparison {
  job: string;
  ours: number;
  peer: string;
  theirs: number;
  unit?: string;
  /** Where the two sides do different work. */
  differences: string;
}

/** Adds a row to the comparison table. `atMost` is a multiple of the peer's value. */
export function reportComparison(row: Comparison & ({ timesFaster: number } | { atMost: number })) {
  appendResult(row);
}

export const formatCountLabel = (count: number, noun: string) => `${count.toLocaleString('en')} ${noun}`;

export function computeMedian(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Calls `measure` `runCount` times and returns the median result. */
export async function measureMedian(
  runCount: number,
  measure: (runIndex: number) => number | Promise<number>,
) {
  const values = [];
  for (let runIndex = 0; runIndex < runCount; runIndex++) values.push(await measure(runIndex));
  return computeMedian(values);
}

/** Returns the median duration of `callback`, in ms. */
export function measureMedianTime(runCount: number, callback: (runIndex: number) => unknown) {
  return measureMedian(runCount, async (runIndex) => {
    const start = performance.now();
    await callback(runIndex);
    return performance.now() - start;
  });
}
