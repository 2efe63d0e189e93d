import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyEdits } from '../../../src/python/edit/text-edit';
import { planEdit } from '../../../src/refactor/plan-edit';
import { createLiveTrees } from '../../support/live-trees';
import { createRuleProject, ruleCases } from '../../support/rule-cases';
import { createTempDirectory } from '../../support/temp-directory';

const CASES = 'test/fixtures/conformance/cases';

test('every quick fix removes its problem and adds no error', async () => {
  const directories = [
    ...readdirSync(CASES)
      .filter((name) => name.startsWith('bad-'))
      .map((name) => join(CASES, name)),
    ...Object.values(ruleCases).map((body) => createTempDirectory(createRuleProject(body))),
  ];
  const fixedRules = new Set<string>();
  for (const directory of directories) {
    const { live, path, trees, findings, type } = await createLiveTrees(directory);
    const before = findings();
    const source = live.analyser.readText(`${path}/main.py`)!;
    for (const problem of before) {
      for (const fix of problem.fixes ?? []) {
        const title = `${fix.title}, for ${problem.rule} in\n${source}`;
        const plan =
          fix.kind === 'edit' &&
          planEdit(live, { tree: trees()[0].ref, intent: fix.intent, confirmed: true, scope: 'all' });
        if (plan && plan.kind !== 'ready') {
          expect.soft(plan, title).toBeUndefined();
          continue;
        }
        const edits = plan
          ? plan.changes[0].edits
          : [{ ...fix.span, text: source.slice(fix.span.start, fix.span.end).replace(fix.from, fix.to) }];
        await type('main.py', applyEdits(source, edits));
        const isPreexisting = (current) =>
          before.some(
            (previous) =>
              previous !== problem && previous.rule === current.rule && previous.path === current.path,
          );
        const remaining = findings().filter(
          (current) =>
            !isPreexisting(current) &&
            (current.severity === 'error' ||
              (current.rule === problem.rule && current.path === problem.path)),
        );
        expect
          .soft(
            remaining.map(({ message }) => message),
            title,
          )
          .toEqual([]);
        fixedRules.add(problem.rule);
        await type('main.py', null);
      }
    }
  }
  expect(fixedRules.size).toBeGreaterThanOrEqual(21);
});
