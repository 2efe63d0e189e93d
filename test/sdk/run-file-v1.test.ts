/** The fixture is a released file format. If a test fails, fix the code; never re-record the fixture. */
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildTraceDetails, getFullBlock } from '../../src/trace/details/describe';
import { openRunFile, RunFile } from '../../src/trace/store/run-file';
import { createMockApi, runCli } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';

const PROJECT = 'test/fixtures/run-v1';
const RUN = `${PROJECT}/harbour.agentrun`;
const text = readFileSync(RUN, 'utf8');
const runAgentTree = (...args: string[]) => spawnSync(process.execPath, [cli, ...args], { encoding: 'utf8' });
const writeTempFile = (name: string, content: string) => join(createTempDirectory({ [name]: content }), name);

const INSTANCES = [
  ['/root', '', 'completed', 6, 2, 600, 60],
  ['/root/quay', 'foreman', 'completed', 3, 0, 300, 30],
  ['/root/quay/scale', 'foreman/weigher', 'completed', 2, 2, 200, 20],
  ['/root/tally', null, 'completed', 1, 0, 100, 10],
];

function expectCompleteRun(path: string) {
  const displayed = JSON.parse(runAgentTree('show', path, '--json').stdout);
  expect(displayed).toMatchObject({
    status: 'completed',
    text: 'Crate 7 is shipped, with 400 parcels.',
    totals: { modelCalls: 12, toolCalls: 4, tokens: 1320, errors: 1 },
  });
  expect(displayed.instances.map(Object.values).sort()).toEqual(INSTANCES);
}

test('every event is read, with every field', async () => {
  const lines = text.trimEnd().split('\n').slice(1);
  const fileEvents = lines
    .filter((_, index) => !lines[index - 1]?.startsWith('['))
    .flatMap((line) => JSON.parse(line));
  const parsedEvents = [];
  await new RunFile(RUN).readNewEvents((event) => parsedEvents.push(event), { unabridged: true });
  expect(parsedEvents).toEqual(fileEvents);
});

test('its details are complete', async () => {
  const { file, index } = await openRunFile(RUN);
  const record = { index, store: file };
  const findRow = (name: string) => index.spans.findLast((span) => span.name === name);
  const getSectionText = (name: string, title: string) =>
    buildTraceDetails(record, findRow(name), { open: { [title]: true }, pages: {} })
      .sections.find((displayed) => displayed.title === title)!
      .blocks.map((block) => block.text)
      .join('\n');

  expect([...index.kinds].sort().join(' ')).toBe('agent approval hook model program spawn tool turn wait');
  expect(getSectionText('weigh', 'Error')).toMatch(/Crate 13 is not on the quay[\s\S]*main\.py", line 12/);
  expect(getSectionText('mistral-5-nano', 'Reasoning')).toBe('The second call failed.');
  expect(getSectionText('mistral-5-nano', 'System prompt')).toContain('You weigh crates.');
  expect(getSectionText('harbour', 'Transcript')).toMatch(
    /^Weigh crates 7 and 13\.[\s\S]*Ship crate 7\.[\s\S]*400 parcels\.$/,
  );
  expect(getFullBlock(record, undefined, 'Program output', 0)?.text).toBe('The harbour is open.\n');
  expect(JSON.parse(getFullBlock(record, findRow('manifest'), 'Result', 0)!.text)).toEqual({
    items: Array.from({ length: 400 }, (_, item) => `Parcel ${item} of thé vert`),
  });
});

test('it is shown, and exported as spans that open as the same run', () => {
  expectCompleteRun(RUN);
  const spans = runAgentTree('show', RUN, '--otlp').stdout;
  expect(spans).toContain('Parcel 399 of thé vert');
  expectCompleteRun(writeTempFile('spans.json', spans));
});

test('it is compared, to the end of a large value', () => {
  expect(runAgentTree('diff', RUN, RUN).status).toBe(0);
  expect(
    runAgentTree('diff', RUN, writeTempFile('a.agentrun', text.replaceAll('Parcel 399', 'Barrel 399'))),
  ).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Barrel 399'),
  });
});

test('it replays, with no key', async () => {
  const [directory, api] = [createTempDirectory(), await createMockApi()];
  cpSync(PROJECT, directory, { recursive: true });
  const check = await runCli(directory, ['replay', 'harbour.agentrun', '--check'], api, {
    MISTRAL_API_KEY: undefined,
  });
  expect(check).toMatchObject({ code: 0, stdout: expect.stringContaining('✓ harbour.agentrun') });
  expect(api.paths).toEqual([]);
});

test.each(['show', 'replay'])('%s rejects the same run under a later version', (command) => {
  const newerRunPath = writeTempFile('later.agentrun', text.replace('{"agentrun":1}', '{"agentrun":2}'));
  expect(runAgentTree(command, newerRunPath)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/later\.agentrun is a run file of version 2.* Update Agent Tree/),
  });
});
