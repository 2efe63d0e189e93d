import type { Command } from 'commander';
import { ExitCode } from './exit-code';

export function addDoctorCommand(program: Command) {
  program
    .command('doctor')
    .description('Verify each feature on your Python and SDK. Needs no key and no network.')
    .option('--python <path>', "the interpreter; by default the project's .venv, then PATH")
    .option('--json', 'print one JSON value')
    .action(async (options: { python?: string; json?: boolean }) => {
      const { checkInstallation } = await import('./check-installation');
      process.exitCode = (await checkInstallation(options)) ? ExitCode.success : ExitCode.failure;
    });
}
