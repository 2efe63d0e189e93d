import { expect, test } from 'vitest';
import { resolveTree } from '../../../src/tree/inherit';
import { openProject } from '../../support/edited-project';
import { createTempDirectory } from '../../support/temp-directory';

const PREAMBLE = `import os
from mistralai import agents
TEXT = {"description": "D", "instructions": "I"}
a = agents.Subagent(name="a", **TEXT)
`;

async function resolveSource(body: string) {
  const { analyser, tree } = await openProject(createTempDirectory({ 'main.py': PREAMBLE + body }));
  return resolveTree(analyser.findTree(tree)!);
}
const resolveChildFields = async (definitions: string, keywords: string) =>
  (
    await resolveSource(
      `${definitions}\nagent = agents.Agent(model="m", subagents=[agents.Subagent(name="b", **TEXT, ${keywords})])`,
    )
  ).nodes[1]!.fields;

test.each([
  ['agent.subagents.append(a)', ['', 'a'], 'set'],
  ['agent.subagents += [a]', ['', 'a'], 'set'],
  ['if os.getenv("A"):\n    agent.subagents.append(a)', ['', '?'], 'set'],
  ['if os.getenv("A"):\n    print(agent.subagents)', [''], 'default'],
])('a root made without subagents, after %j', async (code, paths, state) => {
  const { nodes, root } = await resolveSource(`agent = agents.Agent(model="m")\n${code}\n`);
  expect(nodes.map(({ path }) => path)).toEqual(paths);
  expect(root.fields.subagents.state).toBe(state);
});

test("what a subagent leaves out is None, and a tool's name can be read", async () => {
  const tools = '@agents.tool\ndef look(): "Looks."\n@agents.tool(name="put")\ndef write(): "Writes."';
  const fields = await resolveChildFields(
    tools,
    'model=a.model, tools=[*(a.tools or []), *(t for t in (look, write) if t.name == "put")]',
  );
  expect(fields.model.state).toBe('inherited');
  expect(fields.tools.value).toMatchObject({ items: [{ name: 'put' }] });
});

test('a Pydantic model is dumped without its Nones', async () => {
  const limits =
    'from pydantic import BaseModel\nclass L(BaseModel):\n    model: str | None = None\n    name: str | None = None';
  const fields = await resolveChildFields(limits, '**L(model="x").model_dump(exclude_none=True)');
  expect(fields.model.value).toEqual({ kind: 'scalar', value: 'x' });
  expect(fields.name.value).toEqual({ kind: 'scalar', value: 'b' });
});
