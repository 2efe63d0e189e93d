import type { Command } from 'commander';

export function addDiffCommand(program: Command) {
  program
    .command('diff')
    .description('Compare two runs, agent by agent. Exits with 1 when they differ.')
    .argument('<first>', 'an .agentrun file, or an OTLP file')
    .argument('<second>', 'the run to compare it with')
    .option('--json', 'print one JSON value')
    .action(async (first: string, second: string, options: { json?: boolean }) => {
      const { diffRuns } = await import('./diff-runs');
      process.exitCode = await diffRuns(first, second, options);
    });
}
