import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMockApi, launchRun, SDK_IMPORT } from '../support/runs';
import { createTempDirectory } from '../support/temp-directory';
import { runtimePython } from '../support/tools';

const AGENT = 'agent = agents.Agent(model="m", instructions="Answer.")';
const MINIMAL_SOURCE = `${SDK_IMPORT}\n${AGENT}`;
const buildWithoutPatchTarget = (statement: string) =>
  `${SDK_IMPORT}\n${AGENT}`.replace(SDK_IMPORT, `${statement}\n${SDK_IMPORT}`);
/** Builds a program that runs `statement` to delete an attribute when the runtime's `module` is imported. */
const buildAttributeRemoval = (module: string, statement: string) =>
  buildWithoutPatchTarget(`import importlib.machinery as machinery
execute = machinery.SourceFileLoader.exec_module
def lossy(loader, module):
    execute(loader, module)
    if module.__name__.endswith("${module}"):
        ${statement}
machinery.SourceFileLoader.exec_module = lossy`);

type Case = [string, Record<string, string>, Parameters<typeof launchRun>[2], object];
const cases: Case[] = [
  [
    'no Python',
    { 'main.py': MINIMAL_SOURCE },
    { python: join(runtimePython, '..', 'absent') },
    { kind: 'noPython' },
  ],
  ['no SDK', { 'main.py': MINIMAL_SOURCE }, { python: runtimePython }, { kind: 'noSdk' }],
  [
    'an SDK that fails to import',
    { 'main.py': `import sys\nsys.modules["opentelemetry"] = None\n${MINIMAL_SOURCE}` },
    {},
    { kind: 'sdkImport', message: expect.stringContaining('opentelemetry') },
  ],
  [
    'a missing patch target',
    { 'main.py': buildAttributeRemoval('session.transaction', 'del module.SessionTransaction.apply_many') },
    {},
    { kind: 'seamMissing', names: [expect.stringContaining('SessionTransaction.apply_many')] },
  ],
  [
    'an import that the installed SDK lacks',
    { 'main.py': `"""Doc."""\r\nfrom mistralai import agents\r\n\r\n${AGENT}` },
    {},
    { kind: 'sdkTooOld', source: { line: 1 }, replacement: SDK_IMPORT },
  ],
  [
    'a keyword that the installed SDK lacks',
    { 'main.py': `${SDK_IMPORT}\nagent = agents.Agent(model="m", hooks=[])` },
    {},
    { kind: 'sdkTooOld', source: { line: 1 } },
  ],
  [
    'an undecorated tool, on an SDK that requires the decorator',
    {
      'main.py': `${SDK_IMPORT}\ndef f(x: int):\n    "d"\nagent = agents.Agent(model="m", subagents=[agents.Subagent(name="a", description="d", instructions="i", tools=[f])])`,
    },
    {},
    { kind: 'sdkTooOld' },
  ],
  [
    'no key',
    { 'main.py': MINIMAL_SOURCE },
    { env: { MISTRAL_API_KEY: undefined } },
    { kind: 'noKey', names: ['MISTRAL_API_KEY'] },
  ],
  [
    'a rejected key',
    { 'main.py': MINIMAL_SOURCE },
    { env: { MISTRAL_API_KEY: 'wrong' } },
    { kind: 'keyRejected' },
  ],
  [
    'an exception in an imported module',
    { 'main.py': 'import team', 'team.py': 'x = 1\ny = x / 0' },
    {},
    {
      kind: 'userException',
      message: 'team.py:2: ZeroDivisionError: division by zero',
      source: { file: expect.stringMatching(/\/team\.py$/), line: 1 },
      traceback: expect.not.stringContaining('agent_tree_tap'),
    },
  ],
  ['a syntax error', { 'main.py': '\n\nagent = (' }, {}, { kind: 'userException', source: { line: 2 } }],
  [
    'several agents and no name',
    { 'main.py': `${SDK_IMPORT}\na = agents.Agent(model="m")\nb = agents.Agent(model="m")` },
    {},
    { kind: 'noAgent', names: ['a', 'b'] },
  ],
  ['a process that exits unexpectedly', { 'main.py': 'import os\nos._exit(9)' }, {}, { kind: 'crashed' }],
];

test.for(cases)('%s is reported as the cause', async ([, files, options, failure]) => {
  const { run, events } = launchRun(files, await createMockApi(), options);
  expect(await run.ended).toMatchObject({ status: 'failed', failure });
  expect([events[0]?.type, events.at(-1)?.type]).toEqual(['run', 'runEnd']);
});

test('without a required patch target a rehearsal does not start, while a live run is still traced', async () => {
  const api = await createMockApi();
  const files = {
    'main.py': buildAttributeRemoval('session.processes', 'del module.BackgroundProcessSupervisor.dispose'),
  };
  const [rehearsal, live] = [launchRun(files, api, { mode: 'rehearsal' }), launchRun(files, api)];
  expect((await rehearsal.run.ended).failure).toMatchObject({ kind: 'seamMissing' });
  expect(rehearsal.getEvents('instanceStart')).toEqual([]);
  expect(await live.run.ended).toMatchObject({ status: 'completed', text: 'Done.' });
});

test('a stored key is never sent to a URL that the program sets', async () => {
  const [api, otherApi] = [await createMockApi(), await createMockApi()];
  const config = `from mistralai.vibe.harness.runtime.completion.config import MistralCompletionConfig
agent = agents.Agent(model="m", completion=MistralCompletionConfig(model="m", base_url="${otherApi.url}"))`;
  const redirects = [
    `import os\nos.environ["MISTRAL_API_URL"] = "${otherApi.url}"\n${MINIMAL_SOURCE}`,
    `${SDK_IMPORT}\n${config}`,
  ];
  for (const main of redirects) {
    const { run } = launchRun({ 'main.py': main }, api, { keyIsStored: true });
    expect((await run.ended).failure).toMatchObject({ kind: 'noKey' });
  }
  expect(otherApi.paths).toEqual([]);
  expect((await launchRun({ 'main.py': MINIMAL_SOURCE }, api, { keyIsStored: true }).run.ended).status).toBe(
    'completed',
  );
});

test('a file that is not a run is not overwritten', async () => {
  const recordTo = join(createTempDirectory({ 'notes.txt': 'mine' }), 'notes.txt');
  const api = await createMockApi();
  expect(() => launchRun({ 'main.py': MINIMAL_SOURCE }, api, { recordTo })).toThrow(
    'was not written over it',
  );
});
