import { expect, test } from 'vitest';
import { requestStoredModes } from '../../../src/editor/launch/stored-tool-modes';
import { createResponders } from '../../../src/run/launch';
import { RELEASED_TREE } from '../../support/released-tree';
import { analyzeProjectFiles } from '../production/support';

/** What a live run with the editor's `storedModes` does at a call of `toolName`. */
async function callTool(storedModes, toolName: string) {
  const modes = requestStoredModes(
    storedModes,
    await analyzeProjectFiles({ 'main.py': RELEASED_TREE }),
    false,
  );
  const responders = createResponders({ mode: 'live', target: { kind: 'agent' }, env: {}, ...modes });
  const failures = [];
  const declares = { nodes: [], tools: ['billing.search', 'search'] };
  for (const responder of responders) {
    responder.attach?.({ stop: (failure) => failures.push(failure), emit: () => {} });
    responder.observe?.({ type: 'instanceStart', instance: '/root', node: '', declares });
  }
  for (const step of [{ kind: 'model' }, { kind: 'tool', name: toolName, origin: 'python' }]) {
    for (const responder of responders.filter(({ interceptedSteps }) =>
      interceptedSteps?.before?.includes(step.kind),
    )) {
      const decision = await responder.before({ type: 'stepStart', instance: '/root', ...step });
      if (failures.length > 0) return failures[0];
      if (decision) return decision.result;
    }
  }
  return 'real';
}

const STUB = { mode: 'return', value: 'stubbed' };

test('a stored mode applies to the tool that it was set on, and not to one with the same name in another namespace', async () => {
  expect(await callTool({ search: STUB }, 'search')).toEqual({ output: 'stubbed' });
  expect(await callTool({ search: STUB }, 'billing.search')).toBe('real');
});

test('the stored mode of a renamed tool stops the run, and the failure names it', async () => {
  expect(await callTool({ find_page: { mode: 'ask' } }, 'search')).toMatchObject({
    kind: 'badRequest',
    names: ['find_page'],
  });
});
