import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mapSpans } from '../../../src/protocol/spans';
import { generateTreeSource } from '../../support/generated-tree';
import { createLiveTrees } from '../../support/live-trees';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';

const createAgentSource = (keywords: string) =>
  `from pathlib import Path\nfrom mistralai import agents\nagent = agents.Agent(${keywords})\n`;
const ignoreOffsets = (data) =>
  mapSpans(data, (span) => ({ ...span, start: expect.any(Number), end: expect.any(Number) }));
const listResentFiles = (update) =>
  update.filter(({ tree }) => tree).map(({ ref }) => ref.file.split('/').at(-1));

test('only the tree that changed is sent again', async () => {
  const live = await createLiveTrees(
    createTempDirectory({
      'main.py': createAgentSource('model="a"'),
      'other.py': createAgentSource('model="b"'),
    }),
  );
  expect(listResentFiles(live.first)).toEqual(['main.py', 'other.py']);
  expect(listResentFiles(await live.type('other.py', createAgentSource('model="c"')))).toEqual(['other.py']);
  expect(
    listResentFiles(await live.type('other.py', `${createAgentSource('model="c"')}# A comment.\n`)),
  ).toEqual([]);
  expect((await live.type('other.py', null))[1].tree.root.declaredFields.model.value.value).toBe('b');
});

test('a prompt file and pyproject.toml are followed, unsaved and on disk', async () => {
  const directory = createTempDirectory({
    'main.py': createAgentSource('model="a", instructions=Path("prompt.md").read_text()'),
    'other.py': createAgentSource('model="b"'),
    'prompt.md': 'One',
  });
  const live = await createLiveTrees(directory);
  const getInstructions = (update) => update[0].tree.root.declaredFields.instructions.value;
  expect(getInstructions(await live.type('prompt.md', 'Two')).value).toBe('Two');
  writeFiles(directory, { 'prompt.md': 'Three' });
  expect(getInstructions(await live.type('prompt.md', null)).value).toBe('Three');
  const moved = await live.type('pyproject.toml', '[tool.mistralai.agents]\nentrypoint = "other:agent"\n');
  expect(moved[0].tree).toMatchObject({ entryPoint: true, ref: { file: `${live.path}/other.py` } });
});

test('files that are created and deleted on disk are tracked', async () => {
  const directory = createTempDirectory();
  const live = await createLiveTrees(directory);
  writeFiles(directory, { 'team/new.py': createAgentSource('model="a"') });
  expect(listResentFiles(await live.type('team/new.py', null))).toEqual(['new.py']);
  rmSync(`${directory}/team`, { recursive: true });
  expect(await live.type('team', null)).toEqual([]);
});

test('an open file outside the workspace has its tree while it is open', async () => {
  const live = await createLiveTrees(createTempDirectory());
  const file = `${(await createLiveTrees(createTempDirectory({ 'lone.py': createAgentSource('model="a"') }))).path}/lone.py`;
  expect(
    listResentFiles(await live.update({ files: [{ file, text: createAgentSource('model="a"') }] })),
  ).toEqual(['lone.py']);
  expect(await live.update({ files: [{ file, text: null }] })).toEqual([]);
});

test('invalid code keeps the last valid tree and its problems, moved with the text', async () => {
  const validSource = createAgentSource('model="a", temperature=3');
  const live = await createLiveTrees(createTempDirectory({ 'main.py': validSource }));
  const invalidSource = `x = (\n\n${validSource}`;
  const [{ tree, problems }] = await live.type('main.py', invalidSource);
  expect(tree).toMatchObject({ stale: true, root: { span: { line: 4 } } });
  const { line, column, endColumn } = problems[0].span;
  expect(invalidSource.split('\n')[line].slice(column, endColumn)).toBe('temperature');
  expect((await live.type('main.py', validSource))[0].tree.stale).toBe(false);
});

test('a runtime-resolved tree survives a save, and is invalidated by the next change', async () => {
  const source = createAgentSource('model=input()');
  const live = await createLiveTrees(createTempDirectory({ 'main.py': source }));
  const tree = structuredClone(live.live.getStaticTree(live.first[0].ref));
  tree.root.declaredFields.model.value = { kind: 'scalar', value: 'real', runtimeResolved: true };
  expect((await live.update({ runtimeTrees: [tree] }))[0].tree).toEqual(ignoreOffsets(tree));
  expect(
    listResentFiles([...(await live.type('main.py', source)), ...(await live.type('main.py', null))]),
  ).toEqual([]);
  expect((await live.type('main.py', `${source}\n`))[0].tree.root.declaredFields.model.value.kind).toBe(
    'unknown',
  );
});

test('a runtime-resolved tree is invalidated when a file or directory that the import read changes', async () => {
  const live = await createLiveTrees(createTempDirectory({ 'main.py': createAgentSource('model=input()') }));
  const tree = structuredClone(live.live.getStaticTree(live.first[0].ref));
  tree.root.declaredFields.model.value = { kind: 'scalar', value: 'real', runtimeResolved: true };
  tree.inputs = [`${live.path}/regions`, `${live.path}/data/model.txt`];
  const outdated = [];
  for (const name of ['regions/italy.md', 'data/model.txt', 'data', 'data/other.txt', 'run.log']) {
    await live.update({ runtimeTrees: [tree] });
    if ((await live.type(name, null))[0].tree) outdated.push(name);
  }
  expect(outdated).toEqual(['regions/italy.md', 'data/model.txt', 'data']);
});

test('a subagent that a function returns records its factory call', async () => {
  const source = `from mistralai import agents
def sub(name): return agents.Subagent(name=name, description="d", instructions="i")
def wrapped():
    made = sub("b")
    return made
def team(): return [sub("c"), agents.Subagent(name="d", description="d", instructions="i")]
agent = agents.Agent(model="m", subagents=[sub("a"), wrapped(), *team()])
`;
  const [{ root }] = (await createLiveTrees(createTempDirectory({ 'main.py': source }))).trees();
  const calls = root.children.map(
    ({ factoryCall: position }) => position && source.slice(position.start, position.end),
  );
  expect(calls).toEqual(['sub("a")', 'wrapped()', 'sub("c")', undefined]);
});

test('of a large tree only the node that changed is sent, and the host ends with the complete tree', async () => {
  const source = generateTreeSource(450);
  const live = await createLiveTrees(createTempDirectory({ 'main.py': source }));
  const [{ patch, tree }] = await live.type('main.py', source.replace('part 449 of', 'the last part of'));
  expect(new TextDecoder().decode(patch.changed)).toMatch(/^"fields:.*agent-449"\n.*\n$/);
  expect(tree).toEqual(ignoreOffsets({ ...live.trees()[0], installedRelease: 'documented' }));
  expect((await live.type('main.py', generateTreeSource(120)))[0].tree).toEqual(
    ignoreOffsets({ ...live.trees()[0], installedRelease: 'documented' }),
  );
});

test('inserting and deleting lines between agents resends no agent, and the host has each on its new line', async () => {
  const blocks = generateTreeSource(12).split(/(?=^agent)/m);
  const live = await createLiveTrees(createTempDirectory({ 'main.py': blocks.join('') }));
  const blankLineCounts = blocks.map(() => 0);
  for (const [position, lines] of fc.sample(fc.tuple(fc.nat(blocks.length - 1), fc.nat(3)), {
    seed: 4,
    numRuns: 60,
  })) {
    if (blankLineCounts[position] === lines) continue;
    blankLineCounts[position] = lines;
    const source = blocks.map((block, index) => '\n'.repeat(blankLineCounts[index]) + block).join('');
    const [{ patch, tree }] = await live.type('main.py', source);
    expect(patch.changed.length).toBe(0);
    expect(tree).toEqual(ignoreOffsets({ ...live.trees()[0], installedRelease: 'documented' }));
  }
});

test('a file that fails on import before it creates a tree reports the error until it is fixed', async () => {
  const source = 'from team import biuld\nagent = biuld()\n';
  const team = 'from mistralai import agents\ndef build(): return agents.Agent(model="m")\n';
  const live = await createLiveTrees(createTempDirectory({ 'main.py': source, 'team.py': team }));
  const getFileProblems = () => live.live.update({ files: [], runtimeTrees: [] }).fileProblems;
  expect(listResentFiles(live.first)).toEqual(['team.py']);
  expect(getFileProblems()).toMatchObject([
    { rule: 'import-fails', span: { file: `${live.path}/main.py`, line: 0 } },
  ]);
  expect(listResentFiles(await live.type('main.py', source.replaceAll('biuld', 'build')))).toContain(
    'main.py',
  );
  expect(getFileProblems()).toEqual([]);
});

test('a syntax error is a problem only while there is no valid tree to display', async () => {
  const [validSource, invalidSource] = [
    createAgentSource('model="a"'),
    `${createAgentSource('model="a"')}x = (\n`,
  ];
  const live = await createLiveTrees(createTempDirectory({ 'main.py': invalidSource }));
  const getProblems = () => live.live.update({ files: [], runtimeTrees: [] }).fileProblems;
  expect(getProblems()).toMatchObject([{ rule: 'syntax-error', span: { line: 3 } }]);
  await live.type('main.py', validSource);
  await live.type('main.py', invalidSource);
  expect(getProblems()).toEqual([]);
});

test('syntax errors in another file and in pyproject.toml are reported beside a valid tree', async () => {
  const files = {
    'main.py': createAgentSource('model="a"'),
    'other.py': createAgentSource('model="b"').replace(')', ''),
    'pyproject.toml': '[tool.agent-tree]\nignore = [',
  };
  const { live, path } = await createLiveTrees(createTempDirectory(files));
  const problemFiles = live.update({ files: [], runtimeTrees: [] }).fileProblems.map(({ span }) => span.file);
  expect(problemFiles).toEqual([`${path}/other.py`, `${path}/pyproject.toml`]);
});

test('a file that was too large is read again once it is small', async () => {
  const directory = createTempDirectory({
    'main.py': `${createAgentSource('model="a"')}#${' '.repeat(2 ** 24)}`,
  });
  const live = await createLiveTrees(directory);
  const getProblems = () => live.live.update({ files: [], runtimeTrees: [] }).fileProblems;
  expect(getProblems()).toMatchObject([{ rule: 'past-limit' }]);
  writeFiles(directory, { 'main.py': createAgentSource('model="a"') });
  expect(listResentFiles(await live.type('main.py', null))).toEqual(['main.py']);
  expect(getProblems()).toEqual([]);
});

test('a tree that exceeds the depth limit has an error', async () => {
  const chain =
    'k = []\nfor n in range(300): k = [agents.Subagent(name="a", description="d", instructions="i", subagents=k)]\n';
  const live = await createLiveTrees(
    createTempDirectory({
      'main.py': createAgentSource('model="a", subagents=k').replace('agent =', `${chain}agent =`),
    }),
  );
  expect(live.first[0].problems).toMatchObject([{ rule: 'past-limit', severity: 'error' }]);
});

test('agents that an invalid file imports keep their identity when lines move in the imported file', async () => {
  const team = `from mistralai import agents
planner = agents.Subagent(name="planner", description="d", instructions="i")
def build(): return agents.Agent(model="m")
shared = agents.Agent(model="m")
`;
  const main = `from team import build, planner, shared\n${createAgentSource('model="a", subagents=[planner]')}built = build()\n`;
  const live = await createLiveTrees(createTempDirectory({ 'main.py': main, 'team.py': team }));
  await live.type('main.py', `${main}x = (`);
  const updates = await live.type('team.py', `\n\n${team}`);
  expect(updates.map(({ ref }) => ref)).toEqual(live.first.map(({ ref }) => ref));
});
