import { describe, expect, test } from 'vitest';
import { getEditOptions, getToolDefinitions } from '../../../src/refactor/options';
import { openProject } from '../../support/edited-project';
import { createTempDirectory } from '../../support/temp-directory';
import {
  createSetIntent,
  formatRoot,
  formatSubagent,
  getEditedFiles,
  getEditedMain,
  planTestEdit,
  SDK_IMPORT,
} from './support';

const createChildSource = (extra = '', preamble = '') =>
  `${SDK_IMPORT}${preamble}a = ${formatSubagent('a', extra)}\n${formatRoot('subagents=[a]')}`;
const formatTool = (name: string) => `def ${name}() -> int:\n    """Count."""\n    return 1\n\n\n`;

describe('one field', () => {
  test.each([
    ['', createSetIntent('a', 'model', 'x'), ', model="x"'],
    [", model='y'", createSetIntent('a', 'model', 'x'), ", model='x'"],
    [', tools=[]', createSetIntent('a', 'temperature', 0.5), ', temperature=0.5, tools=[]'],
    [
      '',
      createSetIntent('a', 'auto_compact_threshold', { python: '80_000' }),
      ', auto_compact_threshold=80_000',
    ],
    ['', createSetIntent('a', 'builtins.skills', false), ', builtins=agents.Builtins(skills=False)'],
    [
      '',
      createSetIntent('a', 'builtins', { python: 'agents.Builtins.none()' }),
      ', builtins=agents.Builtins.none()',
    ],
    [', builtins=agents.Builtins(skills=False)', { kind: 'reset', path: 'a', field: 'builtins.skills' }, ''],
    [', model="y", odd=1', { kind: 'reset', path: 'a', field: 'model' }, ', odd=1'],
    [', output_type=str', { kind: 'reset', path: 'a', field: 'output_type' }, ''],
    ['', { kind: 'clear', path: 'a', field: 'mcps' }, ', mcps={}'],
  ])('from %j, %j', async (before, intent, after) => {
    expect(await getEditedMain(createChildSource(before), intent)).toBe(createChildSource(after));
  });

  test('a value that is already there changes nothing', async () => {
    expect(
      await getEditedFiles(createChildSource(', model="x"'), createSetIntent('a', 'model', 'x')),
    ).toEqual({});
  });

  test('an expression gets its import, and takes it along when it goes', async () => {
    const sourceWithOs = `import os\n\n${createChildSource(', model=os.environ["M"]')}`;
    expect(
      await getEditedMain(createChildSource(), createSetIntent('a', 'model', { python: 'os.environ["M"]' })),
    ).toBe(sourceWithOs);
    expect(await getEditedMain(sourceWithOs, { kind: 'reset', path: 'a', field: 'model' })).toBe(
      createChildSource(),
    );
  });

  test.each([
    [createSetIntent('a', 'temperature', 3), /would add an error.*temperature/],
    [createSetIntent('a', 'temperature', 'hot'), /takes a number/],
    [createSetIntent('a', 'description', ' '), /would add an error/],
    [createSetIntent('a', 'permission_mode', 'ask'), /Only the root/],
    [createSetIntent('', 'sandbox_access', 'files'), /sandbox first/],
    [createSetIntent('a', 'model', { python: '"x"), evil=(1' }), /not one Python expression/],
    [createSetIntent('a', 'model', { python: 'str(a=1, 2)' }), /not one Python expression/],
    [createSetIntent('a', 'model', { python: '"a\nb"' }), /not one Python expression/],
    [createSetIntent('a', 'model', { python: 'NOWHERE' }), /NOWHERE is not defined in main.py/],
    [createSetIntent('a', 'model', { python: 'a.name' }), /before it is defined/],
    [createSetIntent('a', 'modle', 'x'), /no field called modle/],
    [createSetIntent('b', 'model', 'x'), /no agent at b/],
    [{ ...createSetIntent('a', 'instructions', 'New'), was: 'Older' }, /has changed instructions/],
    [{ kind: 'reset', path: '', field: 'model' }, /would add an error/],
  ])('%j is rejected', async (intent, reason) => {
    expect((await planTestEdit(createChildSource(), intent)).plan.reason).toMatch(reason);
  });

  test('code with a syntax error is not edited', async () => {
    const { plan } = await planTestEdit(`${createChildSource()}x = (\n`, createSetIntent('a', 'model', 'x'));
    expect(plan).toMatchObject({
      kind: 'refused',
      reason: 'main.py has a syntax error. Fix it before editing the tree.',
    });
  });

  test('a change that others inherit is shown first', async () => {
    expect((await planTestEdit(createChildSource(), createSetIntent('', 'model', 'x'))).plan).toMatchObject({
      kind: 'choice',
      options: [
        {
          impact: ['', 'a'].map((path) => ({ path, changes: [{ field: 'model', before: 'm', after: 'x' }] })),
        },
      ],
    });
  });
});

describe('text', () => {
  const createPromptSource = (code: string, preamble = '') =>
    `${SDK_IMPORT}${preamble}agent = agents.Agent(\n    model="m",\n    instructions=${code},\n)\n`;
  const DEDENT = 'from textwrap import dedent\nWHO = "Ann"\n';

  test.each([
    ['"One"', 'Say "hi"', `'Say "hi"'`],
    ['"One"', 'One\nTwo', '"""\\\nOne\nTwo"""'],
    ['("One two "\n        "three")', 'One two four', '("One two "\n        "four")'],
    ['f"Greet {WHO} well"', 'Greet Ann {now}', 'f"Greet {WHO} {{now}}"'],
    ['dedent("""\\\n        One\n    """)', 'One\nTwo\n', 'dedent("""\\\n        One\n        Two\n    """)'],
    [
      'dedent("""\n        One\n        Two\n    """).strip()',
      'Zero\nOne\n\nTwo',
      'dedent("""\n        Zero\n        One\n\n        Two\n    """).strip()',
    ],
    ['r"a\\d"', 'a\\d"', `'a\\\\d"'`],
  ])('%j becomes %j', async (before, text, after) => {
    expect(
      await getEditedMain(createPromptSource(before, DEDENT), createSetIntent('', 'instructions', text)),
    ).toBe(createPromptSource(after, DEDENT));
  });

  test('a prompt file is edited in its own line ends, and the Python stays', async () => {
    const main = createPromptSource(
      '(Path(__file__).parent / "p.md").read_text().strip()',
      'from pathlib import Path\n',
    );
    const files = await getEditedFiles(
      { 'main.py': main, 'p.md': 'One\r\nTwo\r\n' },
      createSetIntent('', 'instructions', 'One\n$&\nTwo'),
    );
    expect(files).toEqual({ 'p.md': 'One\r\n$&\r\nTwo\r\n' });
  });

  test('a file in another encoding gets escapes', async () => {
    const header = '# coding: latin-1\n';
    expect(
      await getEditedMain(header + createPromptSource('"a"'), createSetIntent('', 'instructions', 'é€')),
    ).toBe(header + createPromptSource('"\\xe9\\u20ac"'));
  });
});

describe('shared values', () => {
  const createPairSource = (constant: string, first: string) =>
    `${SDK_IMPORT}M = "${constant}"\n${formatRoot(`subagents=[${formatSubagent('a', `, model=${first}`)}, ${formatSubagent('b', ', model=M')}]`)}`;

  test('a constant of one agent is changed where it is', async () => {
    expect(
      await getEditedMain(createChildSource(', model=M', 'M = "y"\n'), createSetIntent('a', 'model', 'x')),
    ).toBe(createChildSource(', model=M', 'M = "x"\n'));
  });

  test('a shared constant asks, and each answer does what it says', async () => {
    expect(
      (await planTestEdit(createPairSource('y', 'M'), createSetIntent('a', 'model', 'x'))).plan,
    ).toMatchObject({
      question: '2 agents share this code (main.py, line 3).',
      options: [{ label: 'Only this one' }, { label: 'Change all 2' }],
    });
    expect(
      await getEditedMain(createPairSource('y', 'M'), createSetIntent('a', 'model', 'x'), { scope: 'one' }),
    ).toBe(createPairSource('y', '"x"'));
    expect(
      await getEditedMain(createPairSource('y', 'M'), createSetIntent('a', 'model', 'x'), { scope: 'all' }),
    ).toBe(createPairSource('x', 'M'));
  });

  test('a constant that other code reads asks too', async () => {
    const { plan } = await planTestEdit(
      createChildSource(', model=M', 'M = "y"\nprint(M)\n'),
      createSetIntent('a', 'model', 'x'),
    );
    expect(plan).toMatchObject({ question: 'This value (main.py, line 3) is also used in main.py, line 4.' });
  });

  test('a subagent that another tree uses is copied for this one', async () => {
    const other = `${SDK_IMPORT}from team import a\n\n${formatRoot('subagents=[a]')}`;
    const files = {
      'main.py': other,
      'other.py': other,
      'team.py': `${SDK_IMPORT}a = ${formatSubagent('a')}\n`,
    };
    expect(await getEditedFiles(files, createSetIntent('a', 'model', 'x'), { scope: 'one' })).toEqual({
      'main.py':
        `${SDK_IMPORT}own_a = ${formatSubagent('a', ', model="x"')}\n${formatRoot('subagents=[own_a]')}`.replace(
          '\nagent',
          '\n\nagent',
        ),
    });
  });

  test('a factory gets a parameter for one of its agents', async () => {
    const createFactorySource = (parameter: string, keyword: string, argument: string) =>
      `${SDK_IMPORT}def make(n${parameter}):\n    return agents.Subagent(name=n, description="D", instructions="I"${keyword})\n${formatRoot(`subagents=[make("a"${argument}), make("b")]`)}`;
    expect(
      await getEditedMain(createFactorySource('', '', ''), createSetIntent('a', 'model', 'x'), {
        scope: 'one',
      }),
    ).toBe(createFactorySource(', model=None', ', model=model', ', model="x"'));
  });

  test('one agent of a loop is told apart by a condition', async () => {
    const createLoopSource = (extra: string) =>
      SDK_IMPORT +
      formatRoot(
        `subagents=[agents.Subagent(name=n, description="D", instructions="I"${extra}) for n in ("a", "b")]`,
      );
    expect(
      await getEditedMain(createLoopSource(''), createSetIntent('b', 'model', 'x'), { scope: 'one' }),
    ).toBe(createLoopSource(', model="x" if n == "b" else None'));
  });

  test('unpacked keywords are overridden without being given twice', async () => {
    const createCommonSource = (first: string) =>
      `${SDK_IMPORT}C = {"model": "y"}\n${formatRoot(`subagents=[${formatSubagent('a', `, **${first}`)}, ${formatSubagent('b', ', **C')}]`)}`;
    expect(
      await getEditedMain(createCommonSource('C'), createSetIntent('a', 'model', 'x'), { scope: 'one' }),
    ).toBe(createCommonSource('{**C, "model": "x"}'));
  });

  test('unknown keywords make what is not written read-only', async () => {
    const project = await openProject(
      createTempDirectory({
        'main.py': createChildSource(', model="x", **load()', 'from lib import load\n'),
      }),
    );
    const { readOnly } = getEditOptions(project, { tree: project.tree, path: 'a' });
    expect(readOnly.model).toBeUndefined();
    expect(readOnly.temperature).toMatchObject({
      reason: 'load() cannot be read, and may already set temperature.',
      at: { line: 3 },
    });
  });
});

describe('lists', () => {
  const createAddToolIntent =
    (variable: string, file = 'main.py', keepInherited = true) =>
    (directory: string) =>
      ({
        kind: 'addItem',
        path: 'a',
        field: 'tools',
        item: { kind: 'definition', file: `${directory}/${file}`, variable },
        keepInherited,
      }) as const;

  test("keeping the parent's tools shares its list", async () => {
    const preamble = SDK_IMPORT + formatTool('f') + formatTool('g');
    expect(
      await getEditedMain(
        `${preamble}a = ${formatSubagent('a')}\n\n${formatRoot('tools=[f], subagents=[a]')}`,
        createAddToolIntent('g'),
      ),
    ).toBe(
      `${preamble}SHARED_TOOLS = [f]\n\na = ${formatSubagent('a', ', tools=[*SHARED_TOOLS, g]')}\n\n${formatRoot('tools=SHARED_TOOLS, subagents=[a]')}`,
    );
  });

  test('a tool that is defined further down is moved ahead of its use', async () => {
    expect(
      await getEditedMain(
        `${SDK_IMPORT}\na = ${formatSubagent('a')}\n\n\n${formatTool('f')}${formatRoot('subagents=[a]')}`,
        createAddToolIntent('f'),
      ),
    ).toBe(
      `${SDK_IMPORT}\n${formatTool('f')}a = ${formatSubagent('a', ', tools=[f]')}\n\n\n${formatRoot('subagents=[a]')}`,
    );
  });

  test('a tool is imported under another name when its own is taken', async () => {
    const files = await getEditedFiles(
      { 'main.py': createChildSource(), 'tools.py': formatTool('a') },
      createAddToolIntent('a', 'tools.py'),
    );
    expect(files).toEqual({
      'main.py': createChildSource(', tools=[a_2]', 'from tools import a as a_2\n\n'),
    });
  });

  test('a new tool is a typed function, and its line is revealed', async () => {
    const intent = {
      kind: 'addItem',
      path: 'a',
      field: 'tools',
      item: { kind: 'newTool', name: 'find', description: 'Find.' },
    } as const;
    const code =
      '\n@agents.tool\ndef find(query: str) -> str:\n    """Find."""\n    raise NotImplementedError\n\n\n';
    expect(await getEditedMain(createChildSource(), intent)).toBe(createChildSource(', tools=[find]', code));
    expect((await planTestEdit(createChildSource(), intent)).plan).toMatchObject({ reveal: { line: 4 } });
  });

  test('a skill is found from the file, whatever the working directory', async () => {
    const main = SDK_IMPORT + formatRoot('environment=agents.BashkitSandbox()');
    const intent = {
      kind: 'addItem',
      path: '',
      field: 'skills',
      item: { kind: 'skill', directory: 'skills/knots' },
    } as const;
    const files = await getEditedFiles(
      { 'main.py': main, 'skills/knots/SKILL.md': '---\nname: knots\n---\n' },
      intent,
    );
    const skills = 'skills=[agents.LocalSkillBundle.from_directory(Path(__file__).parent / "skills/knots")]';
    expect(files['main.py']).toBe(
      `from pathlib import Path\n\n${SDK_IMPORT}${formatRoot(`${skills}, environment=agents.BashkitSandbox()`)}`,
    );
  });

  test("a root's list goes where the file's API variant, or else the installed SDK, requires", async () => {
    const header = 'from mistralai.agents import agents\n\n';
    const intent = {
      kind: 'addItem',
      path: '',
      field: 'connectors',
      item: { kind: 'connector', name: 'gmail' },
    } as const;
    const connectors = 'connectors=[agents.connector("gmail")]';
    expect(await getEditedMain(header + formatRoot('harness=agents.Harness()'), intent)).toBe(
      header + formatRoot(`harness=agents.Harness(${connectors})`),
    );
    expect(await getEditedMain(header + formatRoot('instructions="I"'), intent)).toBe(
      header + formatRoot(`instructions="I", ${connectors}`),
    );
  });

  test("the project's tools and hooks are offered, and helpers are not", async () => {
    const hooks = `${SDK_IMPORT}class Log(agents.Hook): pass\nclass Stamp(agents.Hook):\n    label: str\nstamp = Stamp(label="x")\n`;
    const tools = `${formatTool('count')}${formatTool('_hidden')}def undocumented(): pass\n`;
    const namedToolSource = `${SDK_IMPORT}@agents.tool(name="price")\ndef compute(): pass\n`;
    const project = await openProject(
      createTempDirectory({
        'main.py': createChildSource(),
        'tools.py': tools,
        'shop.py': namedToolSource,
        'hooks.py': hooks,
      }),
    );
    const definitions = getToolDefinitions(project, project.tree);
    expect(definitions.tools.map(({ name }) => name).sort()).toEqual(['count', 'price']);
    expect(definitions.hooks.map(({ variable }) => variable)).toEqual(['Log', 'stamp']);
  });
});
