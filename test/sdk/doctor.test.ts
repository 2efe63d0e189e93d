import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMockApi, runCli } from '../support/runs';
import { createTempDirectory, writeFiles } from '../support/temp-directory';
import { released11Python, releasedPython, runtimePython, sdkPython } from '../support/tools';

const FEATURES = ['tracing', 'turns', 'stubs', 'approvals', 'pause', 'replay', 'change detection', 'fields'];

test.each(
  [
    [sdkPython, '1.1.0rc11', '0.1.10'],
    [released11Python, '1.1.0', '0.1.28'],
    [releasedPython, '1.2.1', '0.1.56'],
  ].map(([python, sdk, runtime]) => ({ python, sdk, runtime })),
)(
  "every check passes on runtime $runtime, without the user's key or API address",
  async ({ python, sdk, runtime }) => {
    const api = await createMockApi();
    const { code, stdout } = await runCli(
      createTempDirectory(),
      ['doctor', '--python', python, '--json'],
      api,
    );
    expect(JSON.parse(stdout)).toMatchObject({
      sdk,
      runtime,
      checks: FEATURES.map((feature) => ({ feature, status: 'pass' })),
    });
    expect(code).toBe(0);
    expect(api.paths).toEqual([]);
  },
);

/** Every patch target still exists, but a session drops later messages and `Subagent` has a new keyword. */
const BREAK_DOUBLE = `
import inspect
from mistralai.vibe_agents.sdk import agents
from mistralai.vibe_agents.sdk.client import handles

original_run, results = handles.Session.run, []

async def run_first_turn_only(session, *args, **options):
    if not results:
        results.append(await original_run(session, *args, **options))
    return results[0]

handles.Session.run = run_first_turn_only
signature = inspect.signature(agents.Subagent)
memory = inspect.Parameter("memory", inspect.Parameter.KEYWORD_ONLY, default=None)
agents.Subagent.__signature__ = signature.replace(parameters=[*signature.parameters.values(), memory])
`;

test('a broken feature is reported, and the others still pass', async () => {
  const directory = createTempDirectory();
  writeFiles(directory, { 'patches/sitecustomize.py': BREAK_DOUBLE });
  const env = { PYTHONPATH: join(directory, 'patches') };
  const { code, stdout } = await runCli(
    directory,
    ['doctor', '--python', releasedPython],
    await createMockApi(),
    env,
  );
  expect(stdout.match(/(?<=^FAIL {2}).*/gm)).toEqual(['turns', 'fields']);
  expect(stdout).toContain('Subagent takes memory, unknown to Agent Tree.');
  expect(stdout).toMatch(/^mistralai-vibe-harness +0\.1\.56$/m);
  expect(stdout).toContain('6 passed, 2 failed');
  expect(code).toBe(1);
});

test.each([
  { python: runtimePython, message: 'mistralai-agents is not installed in' },
  { python: './missing/python', message: 'Cannot run' },
])('with nothing to check it exits with 2: $message', async ({ python, message }) => {
  const result = await runCli(createTempDirectory(), ['doctor', '--python', python], await createMockApi());
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('only the first run on an untested release offers the check', async () => {
  const [directory, api] = [createTempDirectory(), await createMockApi()];
  writeFiles(directory, { 'main.py': 'from mistralai import agents\nagent = agents.Agent(model="m")\n' });
  const runAgent = () => runCli(directory, ['run', '--python', releasedPython, 'main.py', '-m', 'Go.'], api);
  expect((await runAgent()).stderr).toMatch(
    /not tested with mistralai-agents 1\.2\.1 on runtime 0\.1\.56.*doctor/,
  );
  expect((await runAgent()).stderr).not.toContain('doctor');
});
