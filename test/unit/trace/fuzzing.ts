import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect } from 'vitest';
import { exportRunFile } from '../../../src/otlp/otlp-file';
import { readRequest } from '../../../src/otlp/otlp-span';
import { collectActivity } from '../../../src/trace/collect-activity';
import { buildTraceDetails } from '../../../src/trace/details/describe';
import { runActivitySchema } from '../../../src/trace/node-activity';
import { renderNotices, renderTotals, renderTree } from '../../../src/trace/render-tree';
import { openRunFile } from '../../../src/trace/store/run-file';
import { RowBrowser } from '../../../src/trace/view/row-browser';
import { detailsSchema } from '../../../src/trace/view/trace-details';
import { rowSchema } from '../../../src/trace/view/trace-frame';
import { arbitraryMutation } from '../../support/mutation';

const fuzzSeconds = Number(process.env.FUZZ_SECONDS ?? 0);
export const FUZZ_TIMEOUT_MS = (fuzzSeconds + 120) * 1000;

/** A short seeded run, or a random search of `FUZZ_SECONDS` if that is set. */
export const getFuzzParameters = (seed: number, numRuns: number) =>
  fuzzSeconds ? { numRuns: 1e9, interruptAfterTimeLimit: fuzzSeconds * 1000 } : { seed, numRuns };

/** Generates `items` with corrupt values, and with items dropped, repeated or moved. */
export function mutateList<Item>(items: Item[]): fc.Arbitrary<Item[]> {
  const indexArbitrary = fc.noBias(fc.nat(items.length - 1));
  const edit = fc.tuple(fc.constantFrom('drop', 'repeat', 'move'), indexArbitrary, indexArbitrary);
  return fc
    .tuple(arbitraryMutation(items, 12), fc.array(edit, { maxLength: 6 }))
    .map(([damagedItems, edits]) => {
      const list = [...damagedItems];
      for (const [action, from, to] of edits) {
        const movedItems = action === 'repeat' ? list.slice(from, from + 1) : list.splice(from, 1);
        if (action !== 'drop') list.splice(to, 0, ...movedItems);
      }
      return list;
    });
}

const COLLAPSED_SECTIONS = [
  'Transcript',
  'System prompt',
  'Messages',
  'Tools',
  'Settings',
  'With other agents',
];
const ALL_EXPANDED = {
  open: Object.fromEntries(COLLAPSED_SECTIONS.map((title) => [title, true])),
  pages: {},
};

/**
 * Renders a run file as rows, details, search results, graph activity, terminal text and OTLP, and validates
 * each.
 */
export async function renderAllViews(path: string) {
  const { file, index } = await openRunFile(path);
  const browser = new RowBrowser(index, file);
  const { rows, count } = browser.getRowList();
  expect(count).toBe(index.spans.length);
  for (const row of rows) rowSchema.parse(row);
  for (const span of [undefined, ...index.spans]) {
    detailsSchema.parse({ ...buildTraceDetails({ index, store: file }, span, ALL_EXPANDED), inGraph: false });
  }
  browser.setFilter({ text: 'crate' });
  await browser.search?.scanNewEvents();
  browser.moveSelection('nextError');
  browser.getRowList();
  runActivitySchema.parse(collectActivity(index, false));
  expect([...renderTree(index), renderTotals(index), ...renderNotices(index)].join()).not.toMatch(
    /NaN|Infinity/,
  );
  const exported = readRequest(JSON.parse(await text(exportRunFile(path, 'json'))));
  return { file, index, exported };
}
