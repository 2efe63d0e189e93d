import type { Command } from 'commander';
import { ExitCode } from './exit-code';

export function addInspectCommand(program: Command): void {
  program
    .command('inspect')
    .description('Show each tree with the effective settings of every agent. Runs no code.')
    .argument('[path]', 'a directory, a Python file or FILE:NAME', '.')
    .option('--all', 'list every field, inherited ones and defaults too')
    .option('--json', 'print one JSON value')
    .action(async (path: string, options: { all?: boolean; json?: boolean }) => {
      const { openTrees, formatSourceError } = await import('../analysis/open-trees');
      const { findImportErrors } = await import('../analysis/import-errors');
      const { getInstalledSdkVersion } = await import('../analysis/installed-sdk');
      const { findInterpreter } = await import('../environment/interpreter');
      const { addInstalledRelease } = await import('../tree/releases');
      const {
        analyser,
        baseDirectory,
        trees: sourceTrees,
        checkedFiles,
        errors: sourceErrors,
      } = await openTrees(path);
      const trees = sourceTrees.map((tree) =>
        addInstalledRelease(tree, () => {
          const python = findInterpreter(tree.projectRoot)?.python;
          return python && getInstalledSdkVersion(python);
        }),
      );
      const errors = [...sourceErrors, ...findImportErrors(analyser, checkedFiles, [])];
      if (options.json) {
        const { serializeInspection } = await import('./inspect-json');
        const { Readable } = await import('node:stream');
        Readable.from(serializeInspection(trees, baseDirectory)).pipe(process.stdout);
      } else if (trees.length > 0 || errors.length === 0) {
        const { formatInspection } = await import('./inspect-text');
        process.stdout.write(formatInspection(trees, baseDirectory, options.all === true));
      }
      for (const error of errors) process.stderr.write(`${formatSourceError(error, baseDirectory)}\n`);
      if (errors.length > 0) process.exitCode = ExitCode.failure;
    });
}
