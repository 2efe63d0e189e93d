import type { Command } from 'commander';

export function addCheckCommand(program: Command) {
  program
    .command('check')
    .description('Find errors in every tree, without running anything. Exits with 1 if there is an error.')
    .argument('[path]', 'a directory, FILE or FILE:NAME', '.')
    .option('--json', 'print one JSON value')
    .option(
      '--ignore <rules>',
      'suppress these rules, separated by commas',
      (rules: string, previous: string[]) => [...previous, ...rules.split(',')],
      [],
    )
    .option('--python <path>', 'the interpreter whose installed SDK is used to check unknown keywords')
    .action(async (path: string, options: { json?: boolean; ignore: string[]; python?: string }) => {
      const { checkTrees } = await import('./check-trees');
      await checkTrees(path, options);
    });
}
