import { expect, test } from 'vitest';
import { getEditOptions } from '../../src/refactor/options';
import type { EditIntent } from '../../src/tree/edit-intent';
import { openProject } from '../support/edited-project';
import { generateTreeSource } from '../support/generated-tree';
import { createTempDirectory } from '../support/temp-directory';
import { measureMedian, measureMedianTime, reportMetric } from './support/report';

const EDITS: Record<string, (run: number) => EditIntent> = {
  'set a field': (run) => ({ kind: 'set', path: 'agent-1/agent-7', field: 'max_iterations', value: run + 1 }),
  'add a subagent': (run) => ({
    kind: 'add',
    path: 'agent-2',
    name: `new-${run}`,
    description: 'A.',
    instructions: 'B.',
  }),
  'move a subagent': (run) => ({ kind: 'move', path: `agent-2/new-${run}`, parent: 'agent-5' }),
  'delete a subagent': (run) => ({ kind: 'remove', path: `agent-5/new-${run}` }),
};

test.each([10, 100, 2000])('planning and checking an edit of %i agents', async (agentCount) => {
  const project = await openProject(createTempDirectory({ 'main.py': generateTreeSource(agentCount) }));
  for (const [job, createIntent] of Object.entries(EDITS)) {
    const elapsedMs = await measureMedian(9, (run) => {
      // The worker always finishes analysis before it plans an edit.
      project.analyser.analyse();
      const start = performance.now();
      const plan = project.plan(createIntent(run), { confirmed: true });
      const planningMs = performance.now() - start;
      expect(plan.kind).toBe('ready');
      project.apply(plan.changes);
      return planningMs;
    });
    reportMetric(
      `Plan and check: ${job}, ${agentCount} agents`,
      elapsedMs,
      agentCount <= 100 ? 40 : undefined,
    );
  }
  const listOptions = () => getEditOptions(project, { tree: project.tree, path: 'agent-1' });
  reportMetric(`Which fields can be edited, ${agentCount} agents`, await measureMedianTime(9, listOptions));
});
