import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { resolveByRunning } from '../../src/run/resolve/resolve-by-running';
import { isActingAsUser, resolveTree } from '../../src/tree/inherit';
import { treeSchema } from '../../src/tree/model';
import { hasUnknowns } from '../../src/tree/values';
import { analyseFiles, toAgentsJson } from '../support/analysis';
import { sdkPython } from '../support/tools';

const SECRET = 'hunter2-hunter2';
const options = {
  python: sdkPython,
  env: { ...process.env, MODEL: 'from-env', TOKEN: SECRET, MISTRAL_API_KEY: 'real' },
  secrets: [{ name: 'TOKEN', value: SECRET }],
  distDirectory: resolve('dist'),
};
const IMPORTS =
  'import asyncio, json, os, time\nfrom pathlib import Path\nfrom mistralai.agents import agents\n';

test('resolves every unknown value, marks it, and stops the import where it starts an agent', async () => {
  const { tree, directory } = await analyseFiles({
    'pyproject.toml': '[tool.mistralai.agents]\nentrypoint = "desk.team:agent"\n',
    'src/desk/__init__.py': '',
    'src/desk/tools.py': `${IMPORTS}
@agents.tool(name="find_" + os.environ["MODEL"][:4], description="Find.")
def find(term: str) -> str: ...
`,
    'src/desk/team.py': `${IMPORTS}from .tools import find
assert os.environ["MISTRAL_API_KEY"] != "real"
print("noise")
extra = eval('dict(temperature=0.5, builtins=agents.Builtins(skills=False), connectors=[agents.all_connectors(), agents.connector("notion")])')
fixed = agents.Subagent(name="fixed", description="d", instructions="Use " + os.environ["TOKEN"], **extra)
found = [agents.Subagent(name=p.stem, description="d", instructions=p.read_text()) for p in sorted(Path("roles").glob("*"))]
agent = agents.Agent(
    model=os.environ["MODEL"],
    max_iterations=4,
    harness=agents.Harness(tools=[find], sandbox=eval("agents.BashkitSandbox(access='files')")),
    subagents=[fixed, *found],
)
try:
    asyncio.run(agent.run("Spend money"))
except Exception:
    pass
Path("went-on").touch()
`,
    'roles/a.md': 'Be a.',
    'roles/b.md': 'Be b.',
  });
  expect(hasUnknowns(tree.root)).toBe(true);

  const resolvedTree = treeSchema.parse(await resolveByRunning(tree, options));
  expect(hasUnknowns(resolvedTree.root)).toBe(false);
  const inputs = resolvedTree.inputs.map((path) => path.slice(tree.projectRoot.length));
  expect(inputs).toEqual(expect.arrayContaining(['/.env', '/roles', '/roles/a.md']));
  expect(inputs).not.toContain('');
  expect(existsSync(join(directory, 'went-on'))).toBe(false);
  expect(toAgentsJson(resolvedTree)).toMatchObject([
    {
      path: '',
      fields: {
        model: { value: 'from-env' },
        tools: { value: ['find_from'] },
        sandbox_access: { value: 'files' },
      },
    },
    {
      path: 'fixed',
      instructions: 'Use [masked:TOKEN]',
      fields: {
        temperature: { value: 0.5, state: 'overridden' },
        connectors: { value: ['notion', '*'] },
        'builtins.skills': { value: false, state: 'overridden' },
        'builtins.subagents': { value: true, state: 'default' },
        subagents: { value: ['fixed', 'a', 'b'], state: 'inherited' },
      },
    },
    { path: 'a', instructions: 'Be a.', fields: { model: { value: 'from-env', state: 'inherited' } } },
    { path: 'b' },
  ]);
  expect(resolvedTree.root.declaredFields.model?.value).toMatchObject({ runtimeResolved: true });
  expect(resolvedTree.root.declaredFields.max_iterations).toEqual(tree.root.declaredFields.max_iterations);
  expect(resolvedTree.root.children.map((child) => child.runtimeResolved)).toEqual([undefined, true, true]);
  expect(isActingAsUser(resolveTree(resolvedTree).byPath.get('fixed')!)).toBe(true);
});

test("an exception in a builder names the user's line, with secrets masked", async () => {
  const { tree, directory } = await analyseFiles({
    'main.py': `${IMPORTS}def build():\n    return agents.Agent(model=os.environ[os.environ["TOKEN"] + " " + os.environ.setdefault("VAULT_TOKEN", "MadeUp7vault")])\n`,
  });
  await expect(resolveByRunning(tree, options)).rejects.toMatchObject({
    message: "KeyError: '[masked:TOKEN] [masked:VAULT_TOKEN]'",
    source: { file: `${directory}/main.py`, line: 5 },
  });
});

test('an import that only a later SDK has is reported as the cause', async () => {
  const { tree } = await analyseFiles({
    'main.py': 'from mistralai import agents\nagent = agents.Agent(model=input())\n',
  });
  await expect(resolveByRunning(tree, options)).rejects.toMatchObject({
    message: expect.stringContaining('main.py:1 is written for a later SDK'),
    source: { line: 1 },
  });
});

test('an import that hangs can be cancelled', async () => {
  const { tree, directory } = await analyseFiles({
    'main.py': `${IMPORTS}agent = agents.Agent(model="m")\nPath("waiting").touch()\ntime.sleep(600)\n`,
  });
  const abortController = new AbortController();
  const resolvePromise = resolveByRunning(tree, { ...options, signal: abortController.signal });
  await expect.poll(() => existsSync(join(directory, 'waiting')), { timeout: 120_000 }).toBe(true);
  abortController.abort();
  await expect(resolvePromise).rejects.toMatchObject({ name: 'AbortError' });
});
