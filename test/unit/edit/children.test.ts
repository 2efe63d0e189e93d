import { describe, expect, test } from 'vitest';
import {
  createAddIntent,
  formatRoot,
  formatSubagent,
  getEditedFiles,
  getEditedMain,
  planTestEdit,
  SDK_IMPORT,
} from './support';

const declareSubagent = (name: string, extra = '') => `${name} = ${formatSubagent(name, extra)}\n\n`;
const createRemoveIntent = (path: string) => ({ kind: 'remove', path }) as const;
const createMoveIntent = (path: string, parent: string, keepSettings?: boolean) =>
  ({ kind: 'move', path, parent, keepSettings }) as const;

describe('add', () => {
  test('a first subagent is named, and laid out as a formatter would', async () => {
    const formatMultilineRoot = (extra: string) => `agent = agents.Agent(\n    model="m",\n${extra})\n`;
    expect(
      await getEditedMain(SDK_IMPORT + formatMultilineRoot(''), createAddIntent('', 'Route planner')),
    ).toBe(
      `${SDK_IMPORT}route_planner = agents.Subagent(\n    name="Route planner",\n    description="D",\n    instructions="I",\n)\n\n${formatMultilineRoot('    subagents=[route_planner],\n')}`,
    );
  });

  test('beside inline subagents it is inline', async () => {
    expect(
      await getEditedMain(
        SDK_IMPORT + formatRoot(`subagents=[${formatSubagent('a')}]`),
        createAddIntent('', 'b'),
      ),
    ).toBe(SDK_IMPORT + formatRoot(`subagents=[${formatSubagent('a')}, ${formatSubagent('b')}]`));
  });

  test("quotes, tabs, line ends and import style are the file's", async () => {
    const createFile = (imported: string, preamble: string, extra: string) =>
      `from mistralai.agents import Agent${imported}\n\n${preamble}agent = Agent(\n\tmodel='m',\n${extra})`.replaceAll(
        '\n',
        '\r\n',
      );
    expect(await getEditedMain(createFile('', '', ''), createAddIntent('', 'a'))).toBe(
      createFile(
        ', Subagent',
        "a = Subagent(\n\tname='a',\n\tdescription='D',\n\tinstructions='I',\n)\n\n",
        '\tsubagents=[a],\n',
      ),
    );
  });

  test.each([
    ['agent', 'agent_agent'],
    ['class', 'class_agent'],
    ['list', 'list_agent'],
    ['2nd', 'agent_2nd'],
    ['Éva', 'eva'],
  ])('%s gets the variable %s', async (name, variable) => {
    expect(
      await getEditedMain(
        SDK_IMPORT + declareSubagent('a') + formatRoot('subagents=[a]'),
        createAddIntent('', name),
      ),
    ).toBe(
      `${SDK_IMPORT}${declareSubagent('a')}${variable} = ${formatSubagent(name)}\n\n${formatRoot(`subagents=[a, ${variable}]`)}`,
    );
  });

  test('children that cannot be read stay, before the new one', async () => {
    const preamble = `${SDK_IMPORT}from lib import load\n\n${declareSubagent('a')}`;
    const result = await getEditedMain(preamble + formatRoot('subagents=load()'), createAddIntent('', 'b'));
    expect(result).toContain('subagents=[*load(), b]');
  });

  test('a clashing name is rejected', async () => {
    const { plan } = await planTestEdit(
      SDK_IMPORT + declareSubagent('a') + formatRoot('subagents=[a]'),
      createAddIntent('', 'a'),
    );
    expect(plan).toMatchObject({ kind: 'refused', reason: expect.stringMatching(/would add an error.*"a"/) });
  });
});

describe('delete', () => {
  test('its descendants and comments go too, and what others use stays', async () => {
    const before = `${SDK_IMPORT}${declareSubagent('x')}${declareSubagent('y')}# Leads.\n${declareSubagent('a', ', subagents=[x, y]')}${formatRoot('subagents=[a, y]')}`;
    expect(await getEditedMain(before, createRemoveIntent('a'))).toBe(
      SDK_IMPORT + declareSubagent('y') + formatRoot('subagents=[y]'),
    );
  });

  test('a definition that other code reads stays', async () => {
    const preamble = `${SDK_IMPORT}${declareSubagent('a')}print(a.name)\n`;
    expect(await getEditedMain(preamble + formatRoot('subagents=[a]'), createRemoveIntent('a'))).toBe(
      preamble + formatRoot('subagents=[]'),
    );
  });

  test('its import goes, and its definition unless another file imports it', async () => {
    const files = {
      'main.py': `${SDK_IMPORT}from team import a, b\n\n${formatRoot('subagents=[a, b]')}`,
      'team.py': `${SDK_IMPORT}${declareSubagent('a')}b = ${formatSubagent('b')}\n`,
    };
    const main = `${SDK_IMPORT}from team import b\n\n${formatRoot('subagents=[b]')}`;
    expect(await getEditedFiles(files, createRemoveIntent('a'))).toEqual({
      'main.py': main,
      'team.py': `${SDK_IMPORT}b = ${formatSubagent('b')}\n`,
    });
    for (const importer of [
      'from team import a\n',
      'import team\nprint(team.a)\n',
      'from team import *\nprint(a)\n',
    ]) {
      expect(await getEditedFiles({ ...files, 'test_team.py': importer }, createRemoveIntent('a'))).toEqual({
        'main.py': main,
      });
    }
  });

  test('a definition stays that is used by way of a star import', async () => {
    const files = {
      'main.py': `${SDK_IMPORT}from team import a\n\n${formatRoot('subagents=[a]')}`,
      'team.py': SDK_IMPORT + declareSubagent('a'),
      'everything.py': 'from team import *\n',
      'script.py': 'from everything import a\n',
    };
    expect(Object.keys(await getEditedFiles(files, createRemoveIntent('a')))).toEqual(['main.py']);
  });

  test('an appended subagent has its statement removed', async () => {
    const createAppendSource = (line: string) =>
      `${SDK_IMPORT}team = [${formatSubagent('a')}]\n${line}${formatRoot('subagents=team')}`;
    expect(
      await getEditedMain(
        createAppendSource(`team.append(${formatSubagent('b')})\n`),
        createRemoveIntent('b'),
      ),
    ).toBe(createAppendSource(''));
  });

  test('a subagent from a loop has its data row removed', async () => {
    const createLoopSource = (rows: string) =>
      `${SDK_IMPORT}N = [${rows}]\n${formatRoot('subagents=[agents.Subagent(name=n, description="D", instructions="I") for n in N]')}`;
    expect(await getEditedMain(createLoopSource('"a", "b"'), createRemoveIntent('a'))).toBe(
      createLoopSource('"b"'),
    );
  });

  test('an emptied list operand is removed with its +', async () => {
    const preamble = `${SDK_IMPORT}${declareSubagent('a')}T = [a]\n`;
    expect(
      await getEditedMain(
        preamble + formatRoot(`subagents=T + [${formatSubagent('b')}]`),
        createRemoveIntent('b'),
      ),
    ).toBe(preamble + formatRoot('subagents=T'));
  });
});

describe('move', () => {
  test('a definition moves ahead of its new parent, with its comment and what it needs', async () => {
    const b = `M = "x"\n\n# Second.\n${declareSubagent('b', ', model=M')}`;
    expect(
      await getEditedMain(
        SDK_IMPORT + declareSubagent('a') + b + formatRoot('subagents=[a, b]'),
        createMoveIntent('b', 'a'),
      ),
    ).toBe(SDK_IMPORT + b + declareSubagent('a', ', subagents=[b]') + formatRoot('subagents=[a]'));
  });

  test('an inline one is reindented, except inside its strings', async () => {
    const formatLeaf = (indent: string) =>
      [
        'agents.Subagent(',
        '    name="b",  # stays',
        '    description="D",',
        '    instructions="""One\n  Two""",',
        '),',
      ]
        .map((line) => `${indent}${line}\n`)
        .join('');
    const createTreeSource = (inner: string, outer: string) =>
      `${SDK_IMPORT}agent = agents.Agent(\n    model="m",\n    subagents=[\n        agents.Subagent(\n            name="a",\n            description="D",\n            instructions="I",\n            subagents=[${inner}],\n        ),\n${outer}    ],\n)\n`;
    const nested = createTreeSource(`\n${formatLeaf(' '.repeat(16))}${' '.repeat(12)}`, '');
    expect(await getEditedMain(nested, createMoveIntent('a/b', ''))).toBe(
      createTreeSource('', formatLeaf(' '.repeat(8))),
    );
    expect(
      await getEditedMain(createTreeSource('', formatLeaf(' '.repeat(8))), createMoveIntent('b', 'a')),
    ).toBe(nested);
  });

  test('into a file that cannot import it, the definition goes along', async () => {
    const files = {
      'main.py': `${SDK_IMPORT}from team import a\n\n${declareSubagent('b')}${formatRoot('subagents=[a, b]')}`,
      'team.py': `import mistralai.agents as sdk\n\na = ${formatSubagent('a')}\n`.replaceAll(
        'agents.S',
        'sdk.S',
      ),
    };
    expect(await getEditedFiles(files, createMoveIntent('b', 'a'))).toEqual({
      'main.py': `${SDK_IMPORT}from team import a\n\n${formatRoot('subagents=[a]')}`,
      'team.py':
        `import mistralai.agents as sdk\n\n${declareSubagent('b')}a = ${formatSubagent('a', ', subagents=[b]')}\n`.replaceAll(
          'agents.S',
          'sdk.S',
        ),
    });
  });

  test("a package's re-export is followed to its source", async () => {
    const files = {
      'main.py': `${SDK_IMPORT}from crew import a, b\n\n${formatRoot('subagents=[a, b]')}`,
      'crew/__init__.py': 'from .one import a\nfrom .two import b\n\n__all__ = ["a", "b"]\n',
      'crew/one.py': SDK_IMPORT + declareSubagent('a'),
      'crew/two.py': SDK_IMPORT + declareSubagent('b'),
    };
    expect((await getEditedFiles(files, createMoveIntent('b', 'a')))['crew/one.py']).toBe(
      `${SDK_IMPORT}from crew.two import b\n\n${declareSubagent('a', ', subagents=[b]')}`,
    );
  });

  const createSource = (b: string) =>
    `${SDK_IMPORT}${declareSubagent('b', b)}${declareSubagent('a', ', model="x", temperature=1')}${formatRoot('subagents=[a, b]')}`;

  test('it says what would change, and offers to keep it', async () => {
    const changes = [
      { field: 'model', before: 'm', after: 'x' },
      { field: 'temperature', before: "model's default", after: '1' },
    ];
    expect((await planTestEdit(createSource(''), createMoveIntent('b', 'a'))).plan).toMatchObject({
      options: [
        { label: 'Move', impact: [{ path: 'a/b', changes }] },
        { label: 'Move and keep its settings', impact: [] },
      ],
    });
    expect(await getEditedMain(createSource(''), createMoveIntent('b', 'a', true))).toContain(
      declareSubagent('b', ', model="m", provider="mistral"'),
    );
  });

  test('under itself is rejected', async () => {
    const { plan } = await planTestEdit(
      SDK_IMPORT +
        declareSubagent('b') +
        declareSubagent('a', ', subagents=[b]') +
        formatRoot('subagents=[a]'),
      createMoveIntent('a', 'a/b'),
    );
    expect(plan).toMatchObject({ kind: 'refused', reason: 'a cannot be moved under itself.' });
  });

  test('a move that would change a value by the order of the code is rejected', async () => {
    const main = `${SDK_IMPORT}M = "x"\n${declareSubagent('a', ', model=M')}M = "y"\n${declareSubagent('b', ', model=M')}${formatRoot('subagents=[a, b]')}`;
    expect((await planTestEdit(main, createMoveIntent('b', 'a'))).plan).toMatchObject({ kind: 'refused' });
  });
});

test('reordering takes comments along', async () => {
  const createListSource = (lines: string[]) =>
    `${SDK_IMPORT}${declareSubagent('a')}${declareSubagent('b')}${formatRoot(`subagents=[\n${lines.join('')}]`)}`;
  const [a, b] = ['    a,  # first\n', '    # Slow.\n    b,\n'];
  expect(await getEditedMain(createListSource([a, b]), { kind: 'reorder', path: 'b', index: 0 })).toBe(
    createListSource([b, a]),
  );
  expect(await getEditedMain(createListSource([a, b]), { kind: 'reorder', path: 'a', index: 1 })).toBe(
    createListSource([b, a]),
  );
});

test('a duplicate is inserted after its original, and is selected', async () => {
  const main =
    SDK_IMPORT + declareSubagent('a', ', model="x"') + declareSubagent('b') + formatRoot('subagents=[a, b]');
  expect(await getEditedMain(main, { kind: 'duplicate', path: 'a' })).toBe(
    `${SDK_IMPORT}${declareSubagent('a', ', model="x"')}${declareSubagent('b')}a_2 = ${formatSubagent('a-2', ', model="x"')}\n\n${formatRoot('subagents=[a, a_2, b]')}`,
  );
  expect((await planTestEdit(main, { kind: 'duplicate', path: 'a' })).plan).toMatchObject({ select: 'a-2' });
});

test('an unattached subagent of another file is imported', async () => {
  const files = {
    'main.py': SDK_IMPORT + formatRoot('instructions="I"'),
    'team.py': SDK_IMPORT + declareSubagent('a'),
  };
  expect(
    await getEditedFiles(files, (directory) => ({
      kind: 'attach',
      path: '',
      file: `${directory}/team.py`,
      variable: 'a',
    })),
  ).toEqual({
    'main.py': `${SDK_IMPORT}from team import a\n\n${formatRoot('instructions="I", subagents=[a]')}`,
  });
});
