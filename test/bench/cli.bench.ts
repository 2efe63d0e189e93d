import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generateTreeSource } from '../support/generated-tree';
import { createMockApi, runCli } from '../support/runs';
import { createWideRun } from '../support/scripted-run';
import { createExportRequest } from '../support/spans';
import { createTempDirectory } from '../support/temp-directory';
import { cli } from '../support/tools';
import { formatCountLabel, measureMedianTime, reportMetric } from './support/report';
import { generateTrace } from './support/traces';
import { createChangedRun, SIZES, WEIGHER, WEIGHER_SCRIPTS } from './support/workloads';

/**
 * Times each key of `commands`, whose value is the expected exit code. With `isLargest`, each runs only once.
 */
async function timeCommands(cwd: string, size: string, isLargest: boolean, commands: Record<string, number>) {
  for (const [command, expectedExitCode] of Object.entries(commands)) {
    const elapsedMs = await measureMedianTime(isLargest ? 1 : 3, async () => {
      const child = spawn(process.execPath, [cli, ...command.split(' ')], {
        cwd,
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      child.stdout.resume();
      expect((await once(child, 'close'))[0], command).toBe(expectedExitCode);
    });
    reportMetric(`agent-tree ${command}, ${size}`, elapsedMs);
  }
}

test.each([10, 2000, 20_000])('source of %i agents', (agentCount) =>
  timeCommands(
    createTempDirectory({ 'main.py': generateTreeSource(agentCount) }),
    formatCountLabel(agentCount, 'agents'),
    agentCount > 2000,
    {
      inspect: 0,
      'inspect --json': 0,
      check: 0,
      'edit main.py agent-1 set max_iterations 5 --dry-run': 0,
    },
  ),
);

test.each(SIZES.steps)('runs of %i steps', (steps) => {
  const { spans } = generateTrace(steps, 0, 'without-content');
  const cwd = createTempDirectory({ 'spans.json': JSON.stringify(createExportRequest(spans)) });
  createWideRun(steps).write(join(cwd, 'a.agentrun'));
  createChangedRun(steps).write(join(cwd, 'b.agentrun'));
  return timeCommands(cwd, formatCountLabel(steps, 'steps'), steps > 10_000, {
    'show a.agentrun': 0,
    'show a.agentrun --json': 0,
    'show a.agentrun --otlp': 0,
    'show a.agentrun --otlp-protobuf': 0,
    'show spans.json --json': 0,
    'diff a.agentrun b.agentrun': 1,
  });
});

test.each([0, 1, 2])('commands that start Python, size %i', async (size) => {
  const [agentCount, calls] = [SIZES.rehearsed[size], SIZES.calls[size]];
  const cwd = createTempDirectory({ 'tree.py': generateTreeSource(agentCount), 'main.py': WEIGHER });
  const api = await createMockApi(WEIGHER_SCRIPTS);
  for (const [job, ...args] of [
    [`run --rehearse, ${agentCount} agents`, 'run', 'tree.py', '--rehearse', '-m', 'Go.'],
    [`run, ${calls} tool calls`, 'run', 'main.py', '-m', `Weigh ${calls}`, '--record', 'a.agentrun'],
    [`replay --check, ${calls} tool calls`, 'replay', 'a.agentrun', '--check'],
  ]) {
    const elapsedMs = await measureMedianTime(1, async () => {
      const { code, stderr } = await runCli(cwd, args, api);
      expect(code, stderr).toBe(0);
    });
    reportMetric(`agent-tree ${job}, with the SDK's import`, elapsedMs);
  }
});
