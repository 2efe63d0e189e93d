import { expect, test } from 'vitest';
import { StubCheck } from '../../../src/run/responders/stub-check';

/** The root has the server `docs`. A child with the server `bank` may never start. */
function runStubCheck(
  stubs: string[],
  {
    calls = ['docs.search'],
    nodes = ['child'],
    kind = 'agent',
    mode = 'live',
    tools = ['weigh'],
    importedTools = tools,
    optionalTools = [],
  } = {},
) {
  const check = new StubCheck(stubs, { target: { kind }, mode, optionalTools });
  const messages = [];
  let phase = 'before a call';
  check.attach({
    stop: ({ message }) => messages.push(`${phase}: ${message}`),
    emit: ({ text }) => messages.push(text),
  });
  check.observe({
    type: 'instanceStart',
    node: '',
    declares: { nodes, tools, importedTools, serverNamespaces: ['docs', 'bank'] },
  });
  check.observe({ type: 'content', tools: ['search', 'fetch'].map((name) => ({ group: 'docs', name })) });
  check.before({ type: 'stepStart', kind: 'model' });
  for (const name of calls) {
    const step = { type: 'stepStart', kind: 'tool', name, origin: tools.includes(name) ? 'python' : 'mcp' };
    check.observe(step);
    check.before(step);
  }
  phase = 'at the end';
  check.finish();
  return messages[0];
}

test.each(['docs.serch', 'search', 'dcs.search', 'docs.look_up'])(
  'the stub %s stops the run before docs.search is called',
  (stub) =>
    expect(runStubCheck([stub], { kind: 'script' })).toContain(
      `before a call: The run has no tool named ${stub}`,
    ),
);

test('a stub for a tool that exists is fine, whether or not that is called', () => {
  expect(runStubCheck(['docs.search', 'docs.fetch', 'weigh', 'file_system.bash'])).toBeUndefined();
  expect(runStubCheck(['docs.fetch', 'file_system.write_file'])).toBeUndefined();
});

test('a stub that names nothing fails the run, unless its tool may belong to an agent that never started', () => {
  expect(runStubCheck(['bank.refund'])).toMatch(
    /^at the end: .*Its tools are: weigh, docs.search, docs.fetch/,
  );
  expect(runStubCheck(['bank.refund'], { calls: [], nodes: [] })).toMatch(/^at the end/);
  expect(runStubCheck(['refund'], { calls: [], kind: 'script', mode: 'rehearsal' })).toMatch(/^at the end/);
  expect(runStubCheck(['bank.refund'], { calls: ['weigh'] })).toMatch(/its stub did nothing/);
  expect(runStubCheck(['bank.refund'], { calls: [], nodes: [], mode: 'rehearsal' })).toMatch(
    /its stub did nothing/,
  );
});

const NAMESPACED = { tools: ['search', 'billing.search', 'billing.charge'], calls: ['billing.search'] };

test.each(['charge', 'biling.charge', 'billing.pay', 'crm.search', 'client.charge', 'connector_crm.find'])(
  'the stub %s matches no tool of the tree, so the run stops before its first model call',
  (stub) =>
    expect(runStubCheck([stub], { ...NAMESPACED, calls: [] })).toMatch(
      /^before a call: The run has no tool named/,
    ),
);

test.each(['agent', 'script'])('a name that two namespaces share needs an id (%s)', (kind) => {
  expect(runStubCheck(['search'], { ...NAMESPACED, kind })).toBe(
    'before a call: The tool name search is ambiguous. Give one of these ids: client.search, billing.search.',
  );
  for (const stubs of [['client.search'], ['billing.search'], ['search', 'billing.search']])
    expect(runStubCheck(stubs, { ...NAMESPACED, kind })).toBeUndefined();
});

test('a program stops before a real call if it has imported no tool with the name of a stub', () => {
  const program = { ...NAMESPACED, kind: 'script', calls: ['billing.charge'] };
  expect(runStubCheck(['pay_back'], program)).toMatch(
    /^before a call: .*pay_back.*billing.charge was about to run/,
  );
  // A later tree may have the tool.
  expect(runStubCheck(['pay_back'], { ...program, importedTools: ['pay_back'] })).toMatch(/^at the end/);
  expect(runStubCheck(['pay_back'], { ...program, optionalTools: ['pay_back'] })).toBeUndefined();
  expect(runStubCheck(['charge'], { ...program, optionalTools: ['charge'] })).toMatch(/^before a call/);
});
