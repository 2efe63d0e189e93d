import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openSpans } from '../../../src/editor/otlp/importer';
import { TraceListener } from '../../../src/editor/otlp/listener';
import { readRequest } from '../../../src/otlp/otlp-span';
import { startReceiver } from '../../../src/otlp/receiver';
import { TreePacker } from '../../../src/protocol/tree-packer';
import { openRunFile } from '../../../src/trace/store/run-file';
import {
  createExportRequest,
  expandRecordedSpans,
  otlpFixtures,
  readRecordedSpans,
} from '../../support/spans';
import { createTempDirectory } from '../../support/temp-directory';
import { analyzeProjectFiles } from './support';

const settings = vi.hoisted(() => ({ port: 0, onRead() {} }));
// Unit tests share modules, and another file may have loaded these with its own mock.
vi.hoisted(() => vi.resetModules());
vi.mock('vscode', () => ({
  StatusBarAlignment: {},
  commands: { executeCommand: async () => {} },
  window: {
    createOutputChannel: () => ({ info() {} }),
    createStatusBarItem: () => ({ show() {}, dispose() {} }),
    showInformationMessage: async () => {},
  },
  workspace: {
    getConfiguration: () => ({
      get() {
        settings.onRead();
        return settings.port;
      },
    }),
  },
}));

const listenOn = (port: number) => startReceiver({ port, onSpans: async () => {}, onRejected() {} });

async function buildWorker() {
  const outfile = join(createTempDirectory(), 'otlp.cjs');
  await build({ entryPoints: ['src/editor/otlp/import-worker.ts'], bundle: true, platform: 'node', outfile });
  return outfile;
}

test('the worker matches a file, or added spans, to the tree, and reports a file that is invalid', async () => {
  const source = readFileSync(join(otlpFixtures, 'main.py'), 'utf8');
  const [tree] = await analyzeProjectFiles({ 'main.py': source });
  const packedTree = new TreePacker(() => source).pack(tree, [], false);
  const request = createExportRequest(readRecordedSpans('with-content'));
  const directory = createTempDirectory({ 'valid.json': JSON.stringify(request), 'invalid.json': '{' });
  const runs = { createRunPath: () => join(directory, 'a.agentrun'), upsertImportedRun: vi.fn() };
  const analysis = { waitUntilCurrent: async () => {}, trees: [tree], getReceivedTree: () => packedTree };
  const services = { analysis, account: {}, runs, importWorkerPath: await buildWorker() };
  const openFile = (name: string) =>
    openSpans(services, name, (worker) => worker.request('readFile', { path: join(directory, name) }));

  await openFile('valid.json');
  await openSpans(services, 'Studio', (worker) => worker.request('addSpans', readRequest(request)));
  await expect(openFile('invalid.json')).rejects.toThrow('not valid JSON');
  const results = runs.upsertImportedRun.mock.calls.map(([, index, options]) => [
    index.instances.size,
    index.totals.tokens,
    options.tree,
  ]);
  expect(results).toEqual([
    [4, 1320, tree.ref],
    [4, 1320, tree.ref],
  ]);
});

test('the worker stores every received span before stop resolves, and the index matches the file', async () => {
  Object.assign(settings, { port: 0, onRead() {} });
  const path = join(createTempDirectory(), 'a.agentrun');
  const runs = { createRunPath: () => path, upsertImportedRun: vi.fn() };
  const analysis = { waitUntilCurrent: async () => {}, trees: [] };
  const listener = new TraceListener({ analysis, account: {}, runs, importWorkerPath: await buildWorker() });
  onTestFinished(() => listener.stop());
  await listener.start();
  const response = await fetch(`${listener.url}/v1/traces`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(createExportRequest(expandRecordedSpans('without-content', 3000, 'a'.repeat(32)))),
  });
  expect(response.status).toBe(200);
  await listener.stop();
  const [storedPath, index] = runs.upsertImportedRun.mock.lastCall;
  const stored = await openRunFile(storedPath);
  expect(index.steps.size).toBeGreaterThan(1000);
  expect([index.steps.size, index.totals]).toEqual([stored.index.steps.size, stored.index.totals]);
});

test.each(['the workspace is analysed', 'the port is being bound'])(
  'stopping while %s frees the port',
  async (phase) => {
    const probe = await listenOn(0);
    settings.port = Number(new URL(probe.url).port);
    probe.close();
    const listener = new TraceListener({
      analysis: { waitUntilCurrent: async () => {} },
      account: {},
      importWorkerPath: await buildWorker(),
    });
    settings.onRead = () => void listener.stop();
    const started = listener.start();
    if (phase === 'the workspace is analysed') await listener.stop();
    await started;
    expect(listener.url).toBeUndefined();
    (await listenOn(settings.port)).close();
  },
);
