import { expect, test } from 'vitest';
import { formatCaveat, formatFieldState, formatFieldValue } from '../../../src/tree/format';
import {
  diffInheritedItems,
  getStartableAgents,
  isActingAsUser,
  resolveRoute,
  resolveTree,
} from '../../../src/tree/inherit';
import { treeSchema } from '../../../src/tree/model';
import { analyseFiles, buildModuleSource, buildSubagentSource } from '../../support/analysis';

const analyzeTree = (keywords: string, definitions = '') =>
  analyseFiles({ 'main.py': buildModuleSource(keywords, definitions) });
const getNames = (items: readonly { name: string }[]) => items.map((item) => item.name);
const TOOLS = 'def a(): ...\ndef b(): ...\ndef c(): ...';

test('a sibling started by another inherits from it, except model settings compiled at its declaration', async () => {
  const children = [
    buildSubagentSource('warm', 'temperature=1.5, max_iterations=3'),
    buildSubagentSource('plain'),
    buildSubagentSource('own', 'model="small"'),
  ];
  const { getNode } = await analyzeTree(`model="large", temperature=0.1, subagents=[${children}]`);
  expect(getStartableAgents(getNode('warm')).map(({ path }) => path)).toEqual(['warm', 'plain', 'own']);
  expect(resolveRoute(getNode('warm'), getNode('plain')).fields.temperature).toMatchObject({
    value: { value: 1.5 },
    from: 'warm',
  });
  const ownModelAgent = resolveRoute(getNode('warm'), getNode('own'));
  expect(ownModelAgent.fields.temperature).toMatchObject({ value: { value: 0.1 }, from: '' });
  expect(ownModelAgent.fields.max_iterations).toMatchObject({ value: { value: 3 }, from: 'warm' });
  expect([
    ownModelAgent.exceedsMaxDepth,
    resolveRoute(ownModelAgent, getNode('plain')).exceedsMaxDepth,
  ]).toEqual([false, true]);
});

test('root-only settings reach every node, and the output type none', async () => {
  const { getNode } = await analyzeTree(
    `model="m", permission_mode="ask", output_type=Offer, subagent_policy=agents.SubagentPolicy(max_depth=1),
     subagents=[${buildSubagentSource('a', `subagents=[${buildSubagentSource('b')}]`)}]`,
    'class Offer: ...',
  );
  expect(getNode('a/b').fields.permission_mode).toMatchObject({
    value: { value: 'ask' },
    state: 'inherited',
    from: '',
  });
  expect(formatFieldValue('output_type', getNode('').fields.output_type.value)).toBe('Offer');
  expect(getNode('a').fields.output_type).toMatchObject({ value: { value: null }, state: 'default' });
  expect([getNode('a').exceedsMaxDepth, getNode('a/b').exceedsMaxDepth]).toEqual([false, true]);
});

test('an overridden list reports added and removed items, and a hook adds its tools', async () => {
  const project = await analyzeTree(
    `model="m", tools=[a], hooks=[Audit(tools=[b])], subagents=[${buildSubagentSource('x', 'tools=[b, c]')}]`,
    `${TOOLS}\nclass Audit(agents.Hook): ...`,
  );
  const { tools } = project.getNode('x').fields;
  const { gained, lost } = diffInheritedItems(tools);
  expect([getNames(gained), getNames(lost)]).toEqual([['c'], ['a']]);
  expect(formatFieldState('tools', tools, resolveTree(project.tree))).toBe('overridden, was a, b');
});

test('only connectors that run as the user mark an agent', async () => {
  const children = [
    buildSubagentSource('inherits'),
    buildSubagentSource('service', 'connectors=[agents.connector("gmail", run_as="deployment")]'),
    buildSubagentSource('all', 'connectors=[agents.all_connectors()]'),
    buildSubagentSource('none', 'connectors=[]'),
  ];
  const { getNode } = await analyzeTree(
    `model="m", connectors=[agents.connector("notion")], subagents=[${children}]`,
  );
  expect(getNode('').children.map(isActingAsUser)).toEqual([true, false, true, false]);
});

test('unknown **kwargs make unknown what they could set, here and below', async () => {
  const middle = buildSubagentSource(
    'a',
    `model="small", builtins=agents.Builtins(skills=False), subagents=[${buildSubagentSource('b')}], **load()`,
  );
  const { getNode } = await analyzeTree(
    `model="m", temperature=1, subagents=[${middle}]`,
    'from elsewhere import load',
  );
  expect(getNode('a').fields.temperature).toMatchObject({
    state: 'unknown',
    value: { expression: 'load()' },
  });
  expect(getNode('a/b').fields.temperature).toMatchObject({
    state: 'inherited',
    from: 'a',
    value: { kind: 'unknown' },
  });
  expect(getNode('a/b').fields.model.value).toMatchObject({ value: 'small' });
  expect(getNode('a/b').fields['builtins.subagents'].value).toMatchObject({ value: true });
  expect(getNode('a/b').fields.permission_mode.state).toBe('default');
});

test('an unknown provider or built-in makes the fields that it might drop unknown', async () => {
  const child = buildSubagentSource(
    'a',
    'model="x", provider=os.getenv("P"), builtins=agents.Builtins(subagents=bool(os.getenv("S")))',
  );
  const { fields } = (await analyzeTree(`model="m", temperature=1, subagents=[${child}]`)).getNode('a');
  expect([fields.temperature.state, fields.subagents.state, fields.reasoning_effort.state]).toEqual([
    'unknown',
    'unknown',
    'default',
  ]);
});

test('one leaf under two parents has its own value and origin under each parent', async () => {
  const { getNode } = await analyzeTree(
    `model=os.getenv("MODEL", "large"), subagents=[leaf, ${buildSubagentSource('middle', 'model=SMALL, subagents=[leaf]')}]`,
    `SMALL = "small"\nleaf = ${buildSubagentSource('leaf')}`,
  );
  expect(formatCaveat(getNode('leaf').fields.model.value)).toMatch(/^Unknown: .*MODEL\. May be .large.\.$/);
  expect(getNode('middle/leaf').fields.model).toMatchObject({
    value: { value: 'small' },
    from: 'middle',
    span: { line: 4 },
  });
  expect(getNode('middle').node.declaredFields.model).toMatchObject({
    expression: 'SMALL',
    origin: { line: 2, column: 8 },
  });
});

test('paths stay unique when names clash or are unknown, and the model survives JSON', async () => {
  const unnamed = 'agents.Subagent(name=os.environ["N"], description="d", instructions="i")';
  const project = await analyzeTree(
    `model="m", subagents=[${[buildSubagentSource('a'), buildSubagentSource('a'), buildSubagentSource('a#2'), unnamed, unnamed]}]`,
  );
  expect(resolveTree(project.tree).nodes.map(({ path }) => path)).toEqual([
    '',
    'a',
    'a#2',
    'a#2#2',
    '?',
    '?#2',
  ]);
  expect(treeSchema.parse(JSON.parse(JSON.stringify(project.tree)))).toEqual(project.tree);
});

test('children made from files on disk get a placeholder that says why', async () => {
  const { getNode } = await analyzeTree(
    `model="m", subagents=team`,
    `team = [${buildSubagentSource('a')}]\nfor name in os.listdir("roles"):\n    team.append(agents.Subagent(name=name, description="d", instructions="i"))`,
  );
  expect(getNode('').children.map(({ node }) => node.kind)).toEqual(['subagent', 'placeholder']);
  expect(getNode('?').node.unknown?.value.reason).toMatch(/files are on disk/);
  expect(formatCaveat(getNode('a').fields.subagents.value)).toMatch(/^Partly unknown/);
});

test('a recursive factory terminates with a placeholder', async () => {
  const { tree: recursiveTree } = await analyzeTree(
    'model="m", subagents=[make()]',
    `def make():\n    return ${buildSubagentSource('a', 'subagents=[make()]')}`,
  );
  expect(resolveTree(recursiveTree).nodes.at(-1)?.node.kind).toBe('placeholder');
});

test('a tree that doubles at every level is rejected with the node limit as its reason', async () => {
  const { tree: oversizedTree } = await analyzeTree(
    'model="m", subagents=level',
    `level = []\nfor _ in range(40):\n    level = [${buildSubagentSource('a', 'subagents=level')}, ${buildSubagentSource('b', 'subagents=level')}]`,
  );
  expect(oversizedTree.root.children.map((child) => child.unknown?.value.reason).join()).toMatch(
    /more than 100,000 nodes/,
  );
});

test('a copy, a subclass and a later assignment are followed', async () => {
  const { analyser, directory } = await analyseFiles({
    'main.py': `${buildModuleSource('model="m", temperature=1')}
agent.max_iterations = 7
cheap = agent.model_copy(update={"model": "nano"})
class Mine(agents.Agent):
    def __init__(self):
        super().__init__(model="mine")
mine = Mine()`,
  });
  const getRootFields = (variable: string) =>
    resolveTree(analyser.findTree({ file: `${directory}/main.py`, variable })!).root.fields;
  expect(getRootFields('agent').max_iterations.value).toMatchObject({ value: 7 });
  expect(getRootFields('cheap')).toMatchObject({
    model: { value: { value: 'nano' } },
    temperature: { value: { value: 1 } },
  });
  expect(getRootFields('mine').model.value).toMatchObject({ value: 'mine' });
});
