import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { ReplayOptions } from '../../src/run/api';
import { planRerun } from '../../src/run/replay/plan';
import { loadRecording } from '../../src/run/replay/recording';
import { getChatMessageText, replyWithProgram } from '../support/mock-api';
import { createMockApi, launchRun } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { released11Python, releasedPython } from '../support/tools';

const SEED = Number(process.env.SEED ?? 16);
const ROUND_COUNT = 3;
const FIXTURE = 'test/fixtures/tool-dependencies';
const FILES = Object.fromEntries(
  readdirSync(FIXTURE, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => [relative(FIXTURE, path), readFileSync(path, 'utf8')]),
);
const NUMBERS = [
  ...Object.values(FILES)
    .join()
    .matchAll(/\b1\d\d\b/g),
]
  .map(([number]) => number)
  .sort();
const TOOL_NAMES = [...FILES['main.py']!.matchAll(/def (use_\w+)/g)].map(([, name]) => name);
const READ_ONLY = { 'pyproject.toml': `[tool.agent-tree]\nread-only = ${JSON.stringify(TOOL_NAMES)}\n` };

/** Replaces each match of `pattern`. A new directory for each run keeps Python's bytecode caches apart. */
const editFiles = (pattern: string, replace: (match: string) => string) =>
  Object.fromEntries(
    Object.entries(FILES).map(([path, text]) => [path, text.replace(new RegExp(pattern, 'g'), replace)]),
  );

async function createRunner() {
  const calls = TOOL_NAMES.map((name) => `await tools.client.${name}({})`);
  const api = await createMockApi({
    'You run': ({ step, body }) =>
      step === 0 ? replyWithProgram(`return [${calls}];`) : getChatMessageText(body.messages.at(-1)!),
  });
  return async (files: Record<string, string>, replay?: ReplayOptions, python = releasedPython) => {
    const projectRoot = createTempDirectory(files);
    const run = launchRun({}, api, {
      python,
      projectRoot,
      ...(replay && planRerun(replay, projectRoot, [])),
    });
    const end = await run.run.ended;
    expect(end.failure).toBeUndefined();
    // A replayed call that is re-executed has a second step, nested in the live call that depends on it.
    const tools = run
      .getSteps('tool')
      .filter(({ parent }, _, all) => !all.some(({ step }) => step === parent));
    expect(tools.map(({ end }) => end?.status)).toEqual(TOOL_NAMES.map(() => 'ok'));
    const executed = tools.filter(({ end }) => !end?.served).map(({ name }) => name);
    return { text: end.text, recordTo: run.recordTo, tools, executed };
  };
}

test('after random edits to tools, helpers, constants and data, a re-run equals a full run or asks', async () => {
  const run = await createRunner();
  const original = await run(FILES);
  const recording = await loadRecording(original.recordTo);
  const edits = fc.sample(fc.subarray(NUMBERS, { minLength: 1, maxLength: 10 }), {
    seed: SEED,
    numRuns: ROUND_COUNT,
  });

  for (const [round, numbers] of edits.entries()) {
    const files = editFiles(`\\b(?:${numbers.join('|')})\\b`, () => '999');
    // A stale-result prompt would hide how later calls are handled, so most rounds declare the tools
    // read-only.
    const isReadOnly = round > 0;
    const onStale = vi.fn(async () => 'again' as const);
    const fullRun = await run(files);
    const rerun = await run({ ...files, ...(isReadOnly && READ_ONLY) }, { recording, onStale });
    const affectedTools = fullRun.tools.filter(
      ({ end }, index) => end?.output !== original.tools[index]!.end?.output,
    );
    expect(rerun.text, `edited ${numbers}`).toBe(fullRun.text);
    expect(onStale.mock.calls.length > 0).toBe(!isReadOnly);
    if (isReadOnly) expect(rerun.executed).toEqual(affectedTools.map(({ name }) => name));
  }

  // Neither prompts nor line endings are dependencies, and another Python version computes the same hashes.
  const listDependencies = ({ tools }: typeof original) => tools.map(({ end }) => end?.dependencies);
  const python314 = await run(
    editFiles('PROMPT|(?=\n)', (match) => (match ? 'Text' : '\r')),
    undefined,
    released11Python,
  );
  expect(listDependencies(python314)).toEqual(listDependencies(original));
});
