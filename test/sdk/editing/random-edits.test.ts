import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPatch } from 'diff';
import fc from 'fast-check';
import { afterAll, expect, onTestFailed, test } from 'vitest';
import { writeChanges } from '../../../src/cli/edit-files';
import { findComments, findStringTokens } from '../../../src/python/edit/code';
import { applyEdits } from '../../../src/python/edit/text-edit';
import { UndoHistory } from '../../../src/refactor/history';
import { getToolDefinitions } from '../../../src/refactor/options';
import type { FileChange, ReadyPlan } from '../../../src/refactor/plan';
import type { EditIntent } from '../../../src/tree/edit-intent';
import { resolveTree } from '../../../src/tree/inherit';
import { CASES, openProject, readCaseFiles } from '../../support/edited-project';
import { arbitraryEditSeed, createRandomEdit } from '../../support/random-edit';
import { createTempDirectory } from '../../support/temp-directory';
import { buildDeclaredTree, buildExpectedTree, findDeclaredAgent } from './expected-tree';
import { type LoadedAgent, startSdkLoader } from './sdk-loader';

const SEED = Number(process.env.SEED ?? 5);
const EDIT_COUNT = Number(process.env.EDITS ?? 6);
const sdk = startSdkLoader();
afterAll(sdk.stop);

/** Appends a unique comment to every third line that ends in a comma or an opening bracket. */
function addTrailingComments(name: string, text: string): string {
  if (!name.endsWith('.py')) return text;
  const strings = findStringTokens(text);
  let count = 0;
  return text.replace(/[,([](?=\r?\n)/g, (punctuation, offset) =>
    strings.some(({ start, end }) => start <= offset && offset < end) || count++ % 3
      ? punctuation
      : `${punctuation}  # note ${name}:${count}`,
  );
}

/** A comment may be removed only together with its code, so only by an edit that removes code. */
function expectCommentsToSurvive(intent: EditIntent, changes: FileChange[]) {
  const before = changes.map((change) => change.before).join('\n');
  const after = changes.map((change) => applyEdits(change.before, change.edits)).join('\n');
  const remainingComments = new Set(findComments(after));
  const lostComments = findComments(before).filter((comment) => !remainingComments.has(comment));
  if (!['remove', 'removeItem', 'reset', 'clear', 'set'].includes(intent.kind))
    expect(lostComments).toEqual([]);
  for (const comment of lostComments) {
    const code = before.slice(0, before.indexOf(comment)).split('\n').at(-1)!.trim();
    if (code) expect(after.split(code).length, comment).toBeLessThan(before.split(code).length);
  }
}

/**
 * Asserts that `plan.impact` lists every field that differs between `before` and `after`, and returns their
 * ids.
 */
function expectImpact(plan: ReadyPlan, before: LoadedAgent, after: LoadedAgent) {
  const ids = Object.keys(after.fields).filter((id) => id !== 'subagents' && id in before.fields);
  const changedFields = ids.filter(
    (id) => JSON.stringify(before.fields[id]!.value) !== JSON.stringify(after.fields[id]!.value),
  );
  const reportedFields =
    plan.impact.find(({ path }) => path === after.path)?.changes.map(({ field }) => field) ?? [];
  expect(reportedFields).toEqual(expect.arrayContaining(changedFields));
  return changedFields;
}

const cases = readdirSync(CASES).filter((name) => !name.startsWith('bad-'));
const outcomeCounts = { applied: 0, rejected: 0 };

test.each(cases)(
  'random edits of %s load in the SDK as expected, and undo restores every byte',
  async (name) => {
    const files = Object.fromEntries(
      Object.entries(readCaseFiles(name)).map(([file, text]) => [file, addTrailingComments(file, text)]),
    );
    const directory = createTempDirectory(files);
    const project = await openProject(directory);
    const applyFileChanges = (changes: FileChange[]) => {
      writeChanges(changes);
      for (const { file } of changes) project.analyser.invalidate(file);
    };
    const history = new UndoHistory();
    const editLog: string[] = [];
    onTestFailed(() => console.log(editLog.slice(-3).join('\n')));
    let before = await sdk.load(directory);

    for (const [editIndex, randomValues] of fc
      .sample(arbitraryEditSeed, { seed: SEED * 100 + cases.indexOf(name), numRuns: EDIT_COUNT })
      .entries()) {
      const tree = resolveTree(project.analyser.findTree(project.tree)!);
      const { intent, label } = createRandomEdit(
        randomValues,
        editIndex,
        tree,
        getToolDefinitions(project, project.tree),
      );
      const plan = project.plan(intent, { scope: 'one', confirmed: true });
      outcomeCounts[plan.kind === 'ready' ? 'applied' : 'rejected']++;
      if (plan.kind !== 'ready') {
        if (process.env.SHOW_REJECTIONS) console.log(name, JSON.stringify(intent), plan.reason);
        continue;
      }
      applyFileChanges(plan.changes);
      history.recordEdit(plan.label, plan.changes);
      editLog.push(
        JSON.stringify(intent),
        ...plan.changes.map(({ file, before, edits }) =>
          createPatch(file, before, applyEdits(before, edits)),
        ),
      );

      const after = await sdk.load(directory);
      const [actual, expected] = [buildDeclaredTree(after), buildExpectedTree(before, intent, label)];
      if (intent.kind === 'move') {
        const [agentBefore, agentAfter] = [
          before.find(({ path }) => path === intent.path)!,
          after.find(({ path }) => path === plan.select)!,
        ];
        const changedFields = expectImpact(plan, agentBefore, agentAfter);
        if (intent.keepSettings) {
          // No keyword can unset a limit, and a tool's definition cannot always be imported.
          expect(changedFields.filter((id) => !['max_iterations', 'tools', 'hooks'].includes(id))).toEqual(
            [],
          );
          const movedAgent = findDeclaredAgent(expected, plan.select);
          movedAgent.declaredFields = {
            ...findDeclaredAgent(actual, plan.select).declaredFields,
            ...movedAgent.declaredFields,
          };
        }
      }
      expect(actual).toEqual(expected);
      expectCommentsToSurvive(intent, plan.changes);
      before = after;
    }

    for (let step = history.peekStep('undo'); step; step = history.peekStep('undo')) {
      applyFileChanges(step.changes);
      history.markApplied('undo', step.changes);
    }
    for (const [file, text] of Object.entries(files))
      expect(readFileSync(join(directory, file), 'utf8')).toBe(text);
  },
);

test('over 80% of the random edits were applied', () => {
  expect(outcomeCounts.applied).toBeGreaterThan(4 * outcomeCounts.rejected);
});
