import type { Command } from 'commander';
import { addCommonOptions, collectValues } from './run-options';
import type { RunOptions } from './run-request';

export function addRunCommand(program: Command) {
  const command = program
    .command('run')
    .description('Run an agent on a message, or trace your own program, on the real SDK.')
    .argument('[file]', 'FILE or FILE:NAME. Without a message, FILE runs as your own program')
    .argument('[args...]', "your own program's arguments, after --")
    .option(
      '-m, --message <text>',
      'a message for the root agent; repeat it for several turns',
      collectValues,
    )
    .option('--rehearse', 'use stubs for the model, tools and hooks: no key, no connection')
    .option('--chat', 'read further messages from standard input, one per line')
    .option('--module <name>', 'trace a module as your own program, as python -m runs it')
    .option('--input <id=json>', 'a session input; repeatable', collectValues)
    .option(
      '--stub <tool[=json]>',
      'return this value instead of calling the tool; repeatable',
      collectValues,
    )
    .option('--only <node>', 'run one subagent in isolation, with the message as its task')
    .option('--model <id>', 'with --only, try another model');
  addCommonOptions(command).action(async (file: string | undefined, args: string[], options: RunOptions) => {
    const [{ createRunRequest }, { watchAndRecordRun }] = await Promise.all([
      import('./run-request'),
      import('./record-run'),
    ]);
    process.exitCode = (
      await watchAndRecordRun(await createRunRequest(file, args, options), options)
    ).exitCode;
  });
}
