/** For a longer run, set FUZZ_RUNS=20000 FUZZ_SEED=2 and a larger --testTimeout. */
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { Analyser } from '../../../src/analysis/analyser';
import { Workspace } from '../../../src/analysis/workspace';
import { serializeInspection } from '../../../src/cli/inspect-json';
import { formatInspection } from '../../../src/cli/inspect-text';
import { toProjectPath } from '../../../src/project/paths';
import { applyEdits } from '../../../src/python/edit/text-edit';
import { EVALUATION_LIMITS } from '../../../src/python/limits';
import { getEditOptions } from '../../../src/refactor/options';
import { planEdit } from '../../../src/refactor/plan-edit';
import { resolveTree } from '../../../src/tree/inherit';
import { treeSchema } from '../../../src/tree/model';
import { checkTree } from '../../../src/tree/rules/check';
import { loadTestParser } from '../../support/python';
import { arbitraryEditSeed, createRandomEdit } from '../../support/random-edit';
import { type FuzzProject, generatedProject, mutatedProject } from './arbitrary-source';

const options = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 150) };
// Generated code often has infinite loops, and each would consume the full step budget.
beforeAll(() => {
  const originalLimits = { ...EVALUATION_LIMITS };
  Object.assign(EVALUATION_LIMITS, { stepsPerStatement: 50_000, steps: 200_000 });
  return () => Object.assign(EVALUATION_LIMITS, originalLimits);
});
const parser = await loadTestParser();
/** This directory does not exist: all of its files are in-memory overlays. */
const directory = toProjectPath('/agent-tree-fuzz');
const mainFile = `${directory}/main.py`;

function createAnalyser(project: FuzzProject) {
  const analyser = new Analyser(new Workspace([directory], parser, 'mistralai'));
  for (const [name, text] of Object.entries(project)) analyser.setOverlay(`${directory}/${name}`, text);
  return analyser;
}

test('any source is read, checked and printed', () => {
  let treeCount = 0;
  const property = fc.property(fc.oneof(generatedProject, mutatedProject), (project) => {
    const trees = createAnalyser(project).getFileTrees(mainFile);
    for (const tree of trees) {
      treeSchema.parse(tree);
      checkTree(tree);
    }
    JSON.parse([...serializeInspection(trees, directory)].join(''));
    formatInspection(trees, directory, true);
    treeCount += trees.length;
  });
  fc.assert(property, { ...options, endOnFailure: true });
  expect(treeCount).toBeGreaterThan(options.numRuns / 2);
});

test('any edit of any source is rejected, or leaves code that parses', () => {
  let appliedCount = 0;
  const property = fc.property(
    fc.oneof(generatedProject, mutatedProject, mutatedProject),
    arbitraryEditSeed,
    (project, randomValues) => {
      const analyser = createAnalyser(project);
      const [tree] = analyser.getFileTrees(mainFile);
      if (!tree) return;
      const { intent } = createRandomEdit(randomValues, 1, resolveTree(tree), { tools: [], hooks: [] });
      getEditOptions({ analyser }, { tree: tree.ref, path: intent.path });
      const plan = planEdit({ analyser }, { tree: tree.ref, intent, confirmed: true, scope: 'one' });
      for (const { file, before, edits } of plan.kind === 'ready' ? plan.changes : []) {
        if (file.endsWith('.py')) expect(parser.parse(file, applyEdits(before, edits)).errors).toEqual([]);
        appliedCount++;
      }
    },
  );
  fc.assert(property, { ...options, endOnFailure: true });
  expect(appliedCount).toBeGreaterThan(options.numRuns / 10);
});
