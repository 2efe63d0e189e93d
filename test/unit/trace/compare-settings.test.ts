import { expect, test } from 'vitest';
import { collectActivity } from '../../../src/trace/collect-activity';
import { compareSettings } from '../../../src/trace/compare-settings';
import { resolveTree } from '../../../src/tree/inherit';
import type { TreeNode, TreeValue } from '../../../src/tree/model';
import { createScalar } from '../../../src/tree/values';
import { ScriptedRun } from '../../support/scripted-run';

const span = { file: '/p/main.py', start: 0, end: 0, line: 0, column: 0, endLine: 0, endColumn: 0 };

function createNode(path: string, values: Record<string, TreeValue>, children: TreeNode[] = []): TreeNode {
  const declaredEntries = Object.entries(values).map(([field, value]) => [
    field,
    { value, keyword: span, span },
  ]);
  return {
    path,
    kind: path ? 'subagent' : 'agent',
    name: path || 'desk',
    span,
    declaredFields: Object.fromEntries(declaredEntries),
    children,
  };
}

const tree = resolveTree({
  root: createNode(
    '',
    {
      model: { kind: 'unknown', expression: 'os.environ["M"]', reason: 'depends on M' },
      temperature: createScalar(0.2),
      tools: { kind: 'list', items: [{ name: 'a' }, { name: 'b' }] },
    },
    [createNode('hot', { temperature: createScalar(0.9) }), createNode('plain', {})],
  ),
});

const withSettings = (temperature: number) => ({
  settings: { model: 'm', temperature, tools: ['b', 'a'], novel: 1 },
});
const run = new ScriptedRun()
  .startAgent('/root', '', withSettings(0.2))
  .startAgent('/root/p', 'plain', withSettings(0.2))
  .startAgent('/root/h', 'hot', withSettings(0.9))
  .startAgent('/root/h/copy', null, withSettings(0.9))
  .startAgent('/root/h/copy/p', 'plain', withSettings(0.9));
const index = run.endModelCall(run.startModelCall('/root/h/copy'), 'x').endAgent('/root/p').buildIndex();
const compareInstance = (path: string) => compareSettings(index.instances.get(path)!, tree);

test('settings that match are the same, and an unknown one is filled in', () => {
  expect(compareInstance('/root/p')).toMatchObject([
    { field: 'model', real: 'm', verdict: 'filled', declared: 'os.environ["M"]' },
    { field: 'temperature', verdict: 'same', note: 'inherited from desk' },
    { field: 'tools', verdict: 'same' },
  ]);
});

test('only a setting that no declaration sets is marked as a default', () => {
  const { instances } = new ScriptedRun()
    .startAgent('/root', '', { settings: { temperature: 0.2, hooks: [] } })
    .buildIndex();
  const comparisons = compareSettings(instances.get('/root')!, tree);
  expect(comparisons.map(({ field, isDefault }) => [field, isDefault])).toEqual([
    ['temperature', undefined],
    ['hooks', true],
  ]);
});

test('an agent started by a sibling differs, and the note says who started it', () => {
  expect(compareInstance('/root/h/copy/p')[1]).toEqual({
    field: 'temperature',
    real: '0.9',
    verdict: 'differs',
    declared: '0.2',
    note: 'plain (p) inherits from copy (ad hoc), which started it',
  });
});

test('an ad-hoc child, or a run without its source, gets no verdict', () => {
  const rows = [...compareInstance('/root/h/copy'), ...compareSettings(index.instances.get('/root')!)];
  expect(rows.map(({ verdict }) => verdict)).toEqual(Array(6).fill(undefined));
});

test("the graph gets each node's instances, ad-hoc children, starters and differences", () => {
  expect(collectActivity(index, true, tree).nodes).toMatchObject([
    { path: '', status: 'paused', instances: 1, startedBy: [] },
    {
      path: 'plain',
      instances: 2,
      done: 1,
      startedBy: [
        { node: '', count: 1 },
        { node: 'hot', count: 1 },
      ],
      settings: [
        { field: 'model', verdict: 'filled' },
        { field: 'temperature', verdict: 'differs', instance: '/root/h/copy/p' },
      ],
    },
    { path: 'hot', instances: 1, adHoc: 1, tokens: 110 },
  ]);
});
