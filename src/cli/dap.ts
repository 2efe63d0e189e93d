import type { Command } from 'commander';

export function addDapCommand(program: Command): void {
  program
    .command('dap')
    .description('Serve the debug adapter on standard input and output, for other editors.')
    .action(async () => (await import('./dap-server')).serveDebugAdapter());
}
