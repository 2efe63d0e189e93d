import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import definitions from '../../src/otlp/otlp-definitions.json';
import { otlpFixtures } from '../support/spans';
import { createTempDirectory } from '../support/temp-directory';
import { cli, sdkPython } from '../support/tools';

const env = { ...process.env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' };
const runAgentTree = (...args: string[]) =>
  execFileSync(process.execPath, [cli, ...args], { env, maxBuffer: 2 ** 28 });
const readSummary = (path: string) => JSON.parse(runAgentTree('show', path, '--json').toString());

test("the protobuf definitions are the OpenTelemetry project's", () => {
  expect(definitions).toEqual(
    JSON.parse(execFileSync(sdkPython, [`${otlpFixtures}/definitions.py`], { encoding: 'utf8' })),
  );
});

test('a real run, exported and opened again, has the same instances and tokens', () => {
  const directory = createTempDirectory({ 'main.py': readFileSync(`${otlpFixtures}/main.py`) });
  const run = join(directory, 'a.agentrun');
  runAgentTree(
    'run',
    join(directory, 'main.py'),
    '-m',
    'Weigh it',
    '--rehearse',
    '--python',
    sdkPython,
    '--record',
    run,
  );
  const { status, text, instances, totals } = readSummary(run);
  expect(instances.map(({ node }) => node)).toEqual(['', 'foreman', 'foreman/weigher']);

  for (const [flag, name] of [
    ['--otlp', 'a.json'],
    ['--otlp-protobuf', 'a.binpb'],
  ]) {
    writeFileSync(join(directory, name), runAgentTree('show', run, flag));
    expect(readSummary(join(directory, name))).toMatchObject({
      status,
      text,
      instances,
      totals,
      mode: 'imported',
    });
  }
  const countScript = `import sys
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request
request = Request.FromString(open(sys.argv[1], "rb").read())
print(sum(s.name.startswith("chat ") for r in request.resource_spans for c in r.scope_spans for s in c.spans))`;
  expect(Number(execFileSync(sdkPython, ['-c', countScript, join(directory, 'a.binpb')]))).toBe(
    totals.modelCalls,
  );
});

test("show prints a worker's spans, masked, and names a file that it cannot open", () => {
  const runShow = (path: string) =>
    spawnSync(process.execPath, [cli, 'show', path], {
      env: { ...env, CARGO_TOKEN: 'the ships' },
      encoding: 'utf8',
    });
  const { stdout } = runShow(`${otlpFixtures}/with-content.json`);
  expect(stdout).toContain('Crate 7 weighs 12 kg.');
  expect(stdout).toContain('Count [masked:CARGO_TOKEN]');
  expect(
    runShow(join(createTempDirectory({ 'empty.json': '{"resourceSpans": []}' }), 'empty.json')),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/empty\.json cannot be opened\. The trace has no spans/),
  });
});
