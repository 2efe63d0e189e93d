import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolModeStore } from '../../src/editor/launch/tool-mode-store';
import { findToolMode } from '../../src/trace/tool-mode-lookup';

const STUB = { mode: 'return', value: { ok: true } } as const;
const ASK = { mode: 'ask' } as const;

function toRef(key: string) {
  const [file = '', variable = ''] = key.split(':');
  return { file, variable };
}

/** A tree is named `FILE:VARIABLE`, and its project is the first directory. */
function createWorkspace(treeKeys: string[], stored: Record<string, unknown> = {}) {
  const values = new Map(Object.entries(stored));
  const storage = {
    keys: () => [...values.keys()],
    get: (key: string) => values.get(key),
    update: async (key: string, value: unknown) =>
      void (value === undefined ? values.delete(key) : values.set(key, JSON.parse(JSON.stringify(value)))),
  };
  const workspace = {
    treeKeys,
    store: new ToolModeStore(storage, () =>
      workspace.treeKeys.map((key) => ({
        ref: toRef(key),
        projectRoot: `/${key.split('/')[1]}`,
        isRoot: true,
        listToolNames: () => (key.endsWith(':unrelated') ? [] : ['pay', 'mail', 'ship']),
      })),
    ) as ToolModeStore,
    getModes: (key: string): object => workspace.store.get(toRef(key)),
  };
  return workspace;
}

test('modes follow a renamed root and a moved file, and do not reach its siblings', async () => {
  const workspace = createWorkspace(['/p/main.py:agent', '/p/other.py:agent']);
  await workspace.store.set(toRef('/p/main.py:agent'), 'pay', STUB);
  for (const key of ['/p/main.py:agen', '/p/main.py:shop', '/q/app.py:store', '/p/main.py:agent']) {
    workspace.treeKeys = [key, '/p/other.py:agent'];
    expect(workspace.treeKeys.map(workspace.getModes)).toEqual([{ pay: STUB }, {}]);
  }
});

test('a new tree without the tool neither gets its mode nor uses it up', async () => {
  const workspace = createWorkspace(['/p/main.py:agent']);
  await workspace.store.set(toRef('/p/main.py:agent'), 'pay', STUB);
  workspace.treeKeys = ['/p/main.py:unrelated'];
  await workspace.store.set(toRef('/p/main.py:unrelated'), 'look', ASK);
  expect(workspace.getModes('/p/main.py:unrelated')).toEqual({ look: ASK });
  workspace.treeKeys = ['/p/main.py:agent'];
  expect(workspace.getModes('/p/main.py:agent')).toEqual({ pay: STUB });
});

test('modes stored by 0.1.1 are kept, also if the tree was renamed before the upgrade', async () => {
  const workspace = createWorkspace(['/p/main.py:agent', '/p/other.py:agent', '/q/main.py:renamed'], {
    'toolModes:/p/main.py:agent': { pay: STUB, mail: ASK },
    'toolModes:/q/main.py:agent': { ship: { mode: 'return' } },
  });
  await workspace.store.migrate();
  const expected = [{ pay: STUB, mail: ASK }, {}, { ship: { mode: 'return' } }];
  expect(workspace.treeKeys.map(workspace.getModes)).toEqual(expected);
  workspace.treeKeys[0] = '/p/src/app.py:shop';
  expect(workspace.treeKeys.map(workspace.getModes)).toEqual(expected);
});

test('a tree that replaces a sibling, and successors of trees that disagree, get Ask First', async () => {
  const workspace = createWorkspace(['/p/main.py:agent', '/p/main.py:v2']);
  await workspace.store.set(toRef('/p/main.py:v2'), 'pay', STUB);
  workspace.treeKeys = ['/p/main.py:agent'];
  expect(workspace.getModes('/p/main.py:agent')).toEqual({ pay: ASK });

  workspace.treeKeys = ['/p/main.py:agent', '/p/main.py:v2'];
  await workspace.store.set(toRef('/p/main.py:agent'), 'pay', { mode: 'return', value: 2n ** 60n });
  workspace.treeKeys = ['/p/app.py:agent', '/p/app.py:v2'];
  expect(workspace.treeKeys.map(workspace.getModes)).toEqual([{ pay: ASK }, { pay: ASK }]);
});

test('an invalid mode means Ask First, and leaves the valid ones alone', () => {
  const modes = { pay: { mode: 'stubbed' }, mail: null, ship: STUB };
  const workspace = createWorkspace(['/p/main.py:agent'], { 'toolModes:/p/main.py:agent': modes });
  expect(workspace.getModes('/p/main.py:agent')).toEqual({ pay: ASK, mail: ASK, ship: STUB });
});

test.each([[7], ['{"pay'], [null], [['pay']]])(
  'the table %j means Ask First for every tool',
  async (table) => {
    const { store } = createWorkspace(['/p/main.py:agent'], { 'toolModes:/p/main.py:agent': table });
    const ref = toRef('/p/main.py:agent');
    await store.set(ref, 'look', { mode: 'real' });
    const modes = new Map(Object.entries(store.get(ref)));
    expect(['pay', 'look'].map((tool) => findToolMode(modes, tool)?.mode)).toEqual(['ask', 'real']);
  },
);

test('after any sequence of renames and choices, a tree has the modes that were last chosen', async () => {
  const rename = fc.constantFrom('/p/main.py:agent', '/p/main.py:shop', '/p/src/a.py:agent', '/q/a.py:x');
  const choice = fc.tuple(
    fc.constantFrom('pay', 'mail'),
    fc.constantFrom(STUB, ASK, { mode: 'real' as const }),
  );
  const property = fc.asyncProperty(
    fc.array(fc.oneof(rename, choice), { maxLength: 20 }),
    async (actions) => {
      const workspace = createWorkspace(['/p/main.py:agent', '/p/other.py:agent']);
      const expected = new Map<string, object>();
      for (const action of actions) {
        if (typeof action === 'string') workspace.treeKeys[0] = action;
        else {
          await workspace.store.set(toRef(workspace.treeKeys[0]!), ...action);
          if (action[1].mode === 'real') expected.delete(action[0]);
          else expected.set(...action);
        }
        expect(workspace.treeKeys.map(workspace.getModes)).toEqual([Object.fromEntries(expected), {}]);
      }
    },
  );
  await fc.assert(property, { seed: 16 });
});
