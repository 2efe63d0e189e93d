import { describe, expect, test } from 'vitest';
import {
  createAddIntent,
  createSetIntent,
  formatRoot,
  formatSubagent,
  getEditedFiles,
  getEditedMain,
  planTestEdit,
  SDK_IMPORT,
} from './support';

const createRemoveIntent = (path: string) => ({ kind: 'remove', path }) as const;
const createMoveIntent = (path: string, parent: string) => ({ kind: 'move', path, parent }) as const;
const joinLines = (...parts: string[]) => `${parts.join('\n')}\n`;
const SINGLE_AGENT_SCOPE = { scope: 'one' } as const;

describe('a new value keeps the comments of what stays', () => {
  const TOOLS = ['a', 'b', 'c'].map((name) => `def ${name}():\n    "Does."\n`).join('');
  const createToolsSource = (...items: string[]) =>
    SDK_IMPORT + TOOLS + formatRoot(`tools=[\n${joinLines(...items.map((item) => `    ${item}`))}]`);
  const [A, B] = [['a,  # reads'], ['# Costs money.', 'b,']];

  test.each([
    ['[a, b, c]', [...A, ...B, 'c,']],
    ['[b]', B],
    ['[b, c, a]', [...B, 'c,', ...A]],
    ['[c]', ['c,']],
  ])('in a list set to %s', async (python, items) => {
    expect(await getEditedMain(createToolsSource(...A, ...B), createSetIntent('', 'tools', { python }))).toBe(
      createToolsSource(...items),
    );
  });

  test('in a call', async () => {
    const createPolicySource = (...keywords: string[]) =>
      SDK_IMPORT + formatRoot(`subagent_policy=agents.SubagentPolicy(\n${joinLines(...keywords)})`);
    const python = 'SubagentPolicy(max_depth=4, concurrent_child_turn_limit=2)';
    expect(
      await getEditedMain(
        createPolicySource('    max_depth=3,  # why'),
        createSetIntent('', 'subagent_policy', { python }),
      ),
    ).toBe(createPolicySource('    max_depth=4,  # why', '    concurrent_child_turn_limit=2,'));
  });

  const createConcatenatedSource = (...parts: string[]) =>
    SDK_IMPORT + formatRoot(`instructions=(\n${joinLines(...parts.map((literal) => `    ${literal}`))})`);
  const before = createConcatenatedSource('"You lead the team. "  # asked for', '"Delegate when needed."');

  test('in a concatenated string where two literals change', async () => {
    expect(
      await getEditedMain(
        before,
        createSetIntent('', 'instructions', 'You run the team. Delegate when unsure.'),
      ),
    ).toBe(createConcatenatedSource('"You run the team. "  # asked for', '"Delegate when unsure."'));
  });

  test('in a concatenated string that is fully replaced', async () => {
    expect(
      await getEditedMain(
        before,
        createSetIntent('', 'instructions', `One\n${'word,'.repeat(10)} ${'more,'.repeat(10)}`),
      ),
    ).toBe(
      createConcatenatedSource(
        '# asked for',
        '"One\\n"',
        `"${'word,'.repeat(10)} "`,
        `"${'more,'.repeat(10)}"`,
      ),
    );
  });
});

describe('a value that is defined elsewhere', () => {
  const createModelSource = (preamble: string, model: string) =>
    SDK_IMPORT + preamble + formatRoot(`subagents=[${formatSubagent('a', `, model=${model}`)}]`);

  test("an enum's member is never changed", async () => {
    const preamble = 'import enum\nclass Model(enum.StrEnum):\n    SMALL = "small"\n';
    expect(
      await getEditedMain(createModelSource(preamble, 'Model.SMALL'), createSetIntent('a', 'model', 'big')),
    ).toBe(createModelSource(preamble, '"big"'));
  });

  test.each([
    [(model: string) => `class Config:\n    small = "${model}"\n`, 'Config.small'],
    [(model: string) => `CONFIG = {"small": "${model}"}\n`, 'CONFIG["small"]'],
  ])('a setting is changed in place, unless other code reads it: %#', async (config, read) => {
    const intent = createSetIntent('a', 'model', 'y');
    expect(await getEditedMain(createModelSource(config('x'), read), intent)).toBe(
      createModelSource(config('y'), read),
    );
    const shared = `${config('x')}def summarise():\n    return ${read}\n`;
    expect((await planTestEdit(createModelSource(shared, read), intent)).plan.kind).toBe('choice');
    expect(await getEditedMain(createModelSource(shared, read), intent, SINGLE_AGENT_SCOPE)).toBe(
      createModelSource(shared, '"y"'),
    );
  });
});

describe('subagents in a dict', () => {
  const formatEntry = (name: string, extra = '') => `    "${name}": ${formatSubagent(name, extra)},`;
  const createTeamSource = (...entries: string[]) =>
    `${SDK_IMPORT}TEAM = {\n${joinLines(...entries)}}\n${formatRoot('subagents=list(TEAM.values())')}`;
  const both = createTeamSource(formatEntry('a'), formatEntry('b'));

  test('are deleted, moved and reordered with their keys', async () => {
    expect(await getEditedMain(both, createRemoveIntent('a'))).toBe(createTeamSource(formatEntry('b')));
    expect(await getEditedMain(both, { kind: 'reorder', path: 'b', index: 0 })).toBe(
      createTeamSource(formatEntry('b'), formatEntry('a')),
    );
    expect(await getEditedMain(both, createMoveIntent('a', 'b'))).toContain(
      `TEAM = {\n    "b": agents.Subagent(name="b"`,
    );
  });

  test('stay while other code looks them up', async () => {
    const { plan } = await planTestEdit(`${both}print(TEAM["a"])\n`, createRemoveIntent('a'));
    expect(plan).toMatchObject({ kind: 'refused', reason: expect.stringContaining('looks up "a"') });
  });
});

describe('subagents made from rows', () => {
  const createMainSource = (extra = '') =>
    `${SDK_IMPORT}from specs import SPECS\n${formatRoot(`subagents=[agents.Subagent(name=n, description=d, instructions="I"${extra}) for n, d in SPECS.items()]`)}`;
  const files = { 'main.py': createMainSource(), 'specs.py': 'SPECS = {"a": "A.", "b": "B."}\n' };

  test('one of a dict in another file is deleted or changed alone', async () => {
    expect(await getEditedFiles(files, createRemoveIntent('a'))).toEqual({
      'specs.py': 'SPECS = {"b": "B."}\n',
    });
    expect(await getEditedFiles(files, createSetIntent('a', 'model', 'x'), SINGLE_AGENT_SCOPE)).toEqual({
      'main.py': createMainSource(', model="x" if n == "a" else None'),
    });
  });

  test('an unpacked row gets a key', async () => {
    const createRowsSource = (extra: string) =>
      `${SDK_IMPORT}ROWS = [{"name": "a"${extra}}, {"name": "b"}]\n${formatRoot('subagents=[agents.Subagent(description="D", instructions="I", **row) for row in ROWS]')}`;
    expect(
      await getEditedMain(createRowsSource(''), createSetIntent('a', 'model', 'x'), SINGLE_AGENT_SCOPE),
    ).toBe(createRowsSource(', "model": "x"'));
  });
});

test.each([`team.extend([${formatSubagent('b')}])\n`, `team += [${formatSubagent('b')}]\n`])(
  'nothing is left of %s',
  async (line) => {
    const createTeamSource = (extra: string) =>
      `${SDK_IMPORT}team = [${formatSubagent('a')}]\n${extra}${formatRoot('subagents=team')}`;
    expect(await getEditedMain(createTeamSource(line), createRemoveIntent('b'))).toBe(createTeamSource(''));
  },
);

test('instructions that list the team follow it', async () => {
  const createTeamSource = (...names: string[]) =>
    `${SDK_IMPORT}team = [${names.map((name) => formatSubagent(name)).join(', ')}]\n${formatRoot('instructions=", ".join(s.name for s in team), subagents=team')}`;
  expect(await getEditedMain(createTeamSource('a', 'b'), createRemoveIntent('b'))).toBe(
    createTeamSource('a'),
  );
  expect(await getEditedMain(createTeamSource('a'), createAddIntent('', 'b'))).toBe(
    createTeamSource('a', 'b'),
  );
  expect(await getEditedMain(createTeamSource('a', 'b'), { kind: 'rename', path: 'b', name: 'c' })).toBe(
    createTeamSource('a', 'c'),
  );
});

test('a comment at the end of a line stays there through a move', async () => {
  const before = `${SDK_IMPORT}b = ${formatSubagent('b')}\na = ${formatSubagent('a')}\n${formatRoot('subagents=[\n    a,\n    b,  # noqa\n]')}`;
  expect(await getEditedMain(before, createMoveIntent('b', 'a'))).toContain(
    'subagents=[\n    b,  # noqa\n])',
  );
});

test.each([
  [createSetIntent('a', 'tools', { python: '"look"' }), 'tools takes a list'],
  [createSetIntent('a', 'tools', { python: '["look"]' }), 'must be a tool, not text'],
  [createSetIntent('a', 'temprature', 1), 'Did you mean temperature?'],
  [createRemoveIntent('writer'), 'Did you mean a/writer?'],
  [createRemoveIntent('a/writter'), 'Did you mean a/writer?'],
])('a typo or wrong type is rejected with a clear message: %j', async (intent, expectedMessage) => {
  const { plan } = await planTestEdit(
    SDK_IMPORT +
      formatRoot(`subagents=[${formatSubagent('a', `, subagents=[${formatSubagent('writer')}]`)}]`),
    intent,
  );
  expect(plan).toMatchObject({ kind: 'refused', reason: expect.stringContaining(expectedMessage) });
});
