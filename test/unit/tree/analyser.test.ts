import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { getStaleMessages } from '../../../src/tree/format';
import { resolveTree } from '../../../src/tree/inherit';
import { analyseFiles, buildModuleSource, buildSubagentSource } from '../../support/analysis';
import { writeFiles } from '../../support/temp-directory';

const SDK_IMPORT = 'from mistralai import agents\n';

test('lists the entry point, other trees, unattached subagents, then tests', async () => {
  const { listRoots, analyser } = await analyseFiles({
    'pyproject.toml': '[tool.mistralai.agents]\nentrypoint = "zoo:keeper"\n',
    'zoo.py': 'from team import agent as keeper\n',
    'team.py': buildModuleSource('model="m", subagents=[used]', 'from crew import used'),
    'crew.py': `${SDK_IMPORT}used = ${buildSubagentSource('used')}\nspare = ${buildSubagentSource('spare', `subagents=[${buildSubagentSource('inner')}]`)}\n`,
    'other.py': `${buildModuleSource('model="m"')}alias = agent\n`,
    'importer.py': 'from other import agent\n',
    'tests/test_it.py': buildModuleSource('model="m"'),
    'openai_style.py': 'from agents import Agent\nagent = Agent(name="not ours")\n',
  });
  expect(listRoots()).toEqual(['zoo.py:keeper', 'other.py:agent', 'crew.py:spare', 'tests/test_it.py:agent']);
  const [entry, , unattached, testFileTree] = analyser.analyse();
  expect([entry.entryPoint, testFileTree.testFile]).toEqual([true, true]);
  expect(resolveTree(unattached).root.fields.model.value.kind).toBe('unknown');
});

test('finds builders and agents inside functions, each once', async () => {
  const { listRoots, analyser } = await analyseFiles({
    'builders.py': `${SDK_IMPORT}def build(): return agents.Agent(model="b")\ndef used(model): return agents.Agent(model=model)\ndef unused(model): return agents.Agent(model=model)`,
    'caller.py': 'from builders import *\none = used("x")\ndef main():\n    helper = build()\n',
    'script.py': `import asyncio\n${SDK_IMPORT}async def main():\n    clerk = agents.Agent(model="m")\n    await clerk.run("hi")\nif __name__ == "__main__":\n    asyncio.run(main())\n`,
  });
  expect(listRoots()).toEqual([
    'builders.py:build',
    'builders.py:unused.agent',
    'caller.py:one',
    'script.py:main.clerk',
  ]);
  expect(analyser.analyse().map((tree) => tree.importable)).toEqual([true, false, true, false]);
});

test('a subagent that unknown code may attach is not called unattached', async () => {
  const { listRoots } = await analyseFiles({
    'main.py': buildModuleSource(
      'model="m", subagents=choose([a])',
      `from elsewhere import choose\na = ${buildSubagentSource('a')}\nb = ${buildSubagentSource('b')}`,
    ),
  });
  expect(listRoots()).toEqual(['main.py:agent', 'main.py:b']);
});

test('detects the API variant from the keywords, else from the import', async () => {
  const portable = 'from mistralai.agents import agents\nagent = agents.Agent(model="m", ';
  const { analyser } = await analyseFiles({
    'a.py': `${portable}harness=agents.Harness())`,
    'b.py': `${portable}tools=[])`,
    'c.py': `${portable})`,
    'd.py': buildModuleSource('model="m"'),
  });
  expect(analyser.analyse().map((tree) => tree.apiVariant)).toEqual([
    'rc11',
    'documented',
    undefined,
    'documented',
  ]);
});

test('a new module reaches the tree that imports it, and leaves the other tree untouched', async () => {
  const { analyser, directory } = await analyseFiles({
    'one/team.py': buildModuleSource('model="m"'),
    'two/team.py': buildModuleSource('model="m", subagents=[child]', 'from two.extra import child'),
  });
  const [firstTree, secondTree] = analyser.analyse();
  expect(secondTree.root.children[0].kind).toBe('placeholder');
  writeFiles(directory, { 'two/extra.py': `${SDK_IMPORT}child = ${buildSubagentSource('child')}` });
  analyser.invalidate(`${directory}/two/extra.py`);
  const after = analyser.analyse();
  expect(after[0]).toBe(firstTree);
  expect(after[1].root.children[0].path).toBe('child');
  expect(after[1].files).toContain(`${directory}/two/extra.py`);

  rmSync(`${directory}/two`, { recursive: true });
  analyser.invalidate(`${directory}/two`);
  expect(analyser.analyse()).toEqual([firstTree]);
});

test("follows a skill's own file", async () => {
  const createSkillFile = (name: string) => `---\r\nname: ${name}\r\ndescription: d\r\n---\r\n`;
  const { analyser, directory } = await analyseFiles({
    'main.py': buildModuleSource('model="m", skills=[agents.LocalSkillBundle.from_directory("./skills/a/")]'),
    'skills/a/SKILL.md': createSkillFile('before'),
  });
  analyser.setOverlay(`${directory}/skills/a/SKILL.md`, createSkillFile('after'));
  expect(analyser.analyse()[0].root.declaredFields.skills?.value).toMatchObject({
    items: [{ name: 'after' }],
  });
});

test('keeps the last valid tree while an imported file has a syntax error', async () => {
  const createCrewSource = (keywords: string) =>
    `${SDK_IMPORT}child = ${buildSubagentSource('child', keywords)}`;
  const { analyser, directory, tree } = await analyseFiles({
    'main.py': buildModuleSource('model="m", subagents=[child]', 'from crew import child'),
    'crew.py': createCrewSource(''),
  });
  analyser.setOverlay(`${directory}/crew.py`, createCrewSource('model="sm'));
  expect(analyser.analyse()).toEqual([{ ...tree, stale: true }]);
  expect(analyser.getSourceErrors()[0].span.file).toBe(`${directory}/crew.py`);
  analyser.setOverlay(`${directory}/crew.py`, createCrewSource('model="small"'));
  expect(analyser.analyse()).toMatchObject([
    { stale: false, root: { children: [{ declaredFields: { model: {} } }] } },
  ]);
});

test('keeps the last valid tree while the import statement has a syntax error', async () => {
  const { analyser, directory, tree } = await analyseFiles({ 'team.py': buildModuleSource('model="m"') });
  analyser.setOverlay(
    `${directory}/team.py`,
    buildModuleSource('model="m"').replace('from mistralai import agents', 'from mistralai imp'),
  );
  expect(analyser.analyse()).toEqual([{ ...tree, stale: true }]);
});

test('a preview does not change the analyser state', async () => {
  const { analyser, tree } = await analyseFiles({ 'main.py': buildModuleSource('model="m"') });
  const [previewed] = analyser.previewTrees(new Map([[tree.ref.file, buildModuleSource('model="other"')]]), [
    tree.ref,
  ]);
  expect(previewed?.root.declaredFields.model?.value).toMatchObject({ value: 'other' });
  expect(analyser.analyse()[0]).toBe(tree);
});

test('a root chosen by the environment knows only what its branches agree on', async () => {
  const { getNode, listRoots } = await analyseFiles({
    'main.py': `import os\n${SDK_IMPORT}child = ${buildSubagentSource('child')}
if os.getenv("CHEAP"):
    agent = agents.Agent(model="small", max_iterations=3, subagents=[child])
else:
    agent = agents.Agent(model="large", max_iterations=3, subagents=[child])`,
  });
  expect(getNode('child').fields.model.value).toMatchObject({
    kind: 'unknown',
    branches: ["'small'", "'large'"],
  });
  expect(getNode('child').fields.max_iterations.value).toMatchObject({ value: 3 });
  expect(listRoots()).toEqual(['main.py:agent', 'main.py:<module>.agent', 'main.py:<module>.agent#2']);
});

test('finds agents in a cached builder, a web route and a constructor', async () => {
  const { listRoots } = await analyseFiles({
    'app.py': `import functools\nfrom fastapi import FastAPI\n${SDK_IMPORT}app = FastAPI()
@functools.cache
def shared():
    return agents.Agent(model="m")
@app.post("/ask")
async def ask(question: str):
    clerk = agents.Agent(model="m")
class Desk:
    def __init__(self):
        self.agent = agents.Agent(model="m")`,
  });
  expect(listRoots()).toEqual(['app.py:shared', 'app.py:ask.clerk', 'app.py:Desk.agent']);
});

test('a loop that creates an agent in every iteration lists at most 1,000 of them', async () => {
  const { listRoots } = await analyseFiles({
    'main.py': buildModuleSource('model="m"', 'for _ in range(5000):\n  agents.Agent(model="x")'),
  });
  expect(listRoots()).toHaveLength(1001);
});

test('a file that is broken from the start is incomplete, and has a last valid tree only after it has parsed', async () => {
  const validSource = 'from mistralai import agents\nagent = agents.Agent(model="m")\n';
  const { analyser } = await analyseFiles({ 'main.py': `${validSource}x = = 1\n` });
  const { file } = analyser.analyse()[0].ref;
  const getStaleLabel = (text?: string) => {
    analyser.setOverlay(file, text);
    return getStaleMessages(analyser.analyse()[0])?.label;
  };
  expect([getStaleLabel(), getStaleLabel(validSource), getStaleLabel()]).toEqual([
    'incomplete',
    undefined,
    'last valid tree',
  ]);
});
