#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { getErrorMessage } from '../common/error-message';
import { addCheckCommand } from './check';
import { addDapCommand } from './dap';
import { addDiffCommand } from './diff';
import { addDoctorCommand } from './doctor';
import { addEditCommand } from './edit';
import { ExitCode } from './exit-code';
import { addInspectCommand } from './inspect';
import { addReplayCommand } from './replay';
import { addRunCommand } from './run';
import { addShowCommand } from './show';

const program = new Command('agent-tree')
  .description("Inspect, edit and run trees of agents written with Mistral's Agents SDK.")
  .version(version)
  .exitOverride();

addShowCommand(program);
addRunCommand(program);
addInspectCommand(program);
addCheckCommand(program);
addEditCommand(program);
addReplayCommand(program);
addDiffCommand(program);
addDapCommand(program);
addDoctorCommand(program);

// A reader such as `head` may close the pipe early, which is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? ExitCode.success : ExitCode.error;
    return;
  }
  process.stderr.write(`agent-tree: ${getErrorMessage(error)}\n`);
  process.exitCode = ExitCode.error;
});
