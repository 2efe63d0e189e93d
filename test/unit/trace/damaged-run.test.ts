import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRuns, loadRun } from '../../../src/trace/compare/compare-runs';
import { runEventSchema } from '../../../src/trace/events';
import { HEADER_LINE } from '../../../src/trace/store/file-format';
import { createTempDirectory } from '../../support/temp-directory';
import { FUZZ_TIMEOUT_MS, getFuzzParameters, mutateList, renderAllViews } from './fuzzing';

const RECORDING_PATH = 'test/fixtures/run-v1/harbour.agentrun';
const bytes = readFileSync(RECORDING_PATH);
const lines = `${bytes}`.trimEnd().split('\n').slice(1);
const events = lines.filter((line) => !line.startsWith('[')).map((line) => JSON.parse(line));

test(
  'a run with corrupt, missing and reordered events counts the skipped lines, and renders in every view',
  async () => {
    const path = join(createTempDirectory(), 'damaged.agentrun');
    const original = await loadRun(RECORDING_PATH);
    await fc.assert(
      fc.asyncProperty(mutateList(events), async (events) => {
        writeFileSync(path, HEADER_LINE + events.map((event) => `${JSON.stringify(event)}\n`).join(''));
        const { file } = await renderAllViews(path);
        const invalidEvents = events.filter(
          (event) => !Array.isArray(event) && !runEventSchema.safeParse(event).success,
        );
        expect(file.damagedLines).toBe(invalidEvents.length);

        const validEvents = events.filter((event) => runEventSchema.safeParse(event).success);
        writeFileSync(path, HEADER_LINE + validEvents.map((event) => `${JSON.stringify(event)}\n`).join(''));
        const run = await loadRun(path);
        compareRuns(original, run);
        expect(compareRuns(run, run).same).toBe(true);
      }),
      getFuzzParameters(4, 40),
    );
  },
  FUZZ_TIMEOUT_MS,
);

test(
  'a run file with corrupt bytes renders in every view',
  async () => {
    const path = join(createTempDirectory(), 'damaged.agentrun');
    const offsetArbitrary = fc.noBias(fc.integer({ min: HEADER_LINE.length, max: bytes.length - 1 }));
    const byte = fc.oneof(fc.constantFrom(...Buffer.from('\n\r[]{}"\\,-e9\0')), fc.nat(255));
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(offsetArbitrary, byte), { maxLength: 40, size: 'max' }),
        async (edits) => {
          const copy = Buffer.from(bytes);
          for (const [offset, value] of edits) copy[offset] = value;
          writeFileSync(path, copy);
          await renderAllViews(path);
        },
      ),
      getFuzzParameters(5, 15),
    );
  },
  FUZZ_TIMEOUT_MS,
);
