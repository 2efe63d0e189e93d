import { type Command, Option } from 'commander';
import { STALE_CHOICES } from '../run/api';
import type { ReplayCommandOptions } from './replay-run';
import { addCommonOptions, collectValues } from './run-options';

export function addReplayCommand(program: Command) {
  const liveOptions = ['liveOnChange', 'from', 'only', 'recordAgain'];
  const command = program
    .command('replay')
    .description('Run the current code with results from a recording. Uses no API key, network or tool.')
    .argument('<run>', 'an .agentrun file, or with --check a directory of them')
    .addOption(
      new Option('--check', 'only report whether the code still behaves as recorded').conflicts([
        ...liveOptions,
        'record',
      ]),
    )
    .option(
      '--live-on-change',
      'switch to live calls where the code differs, which may spend tokens and call tools',
    )
    .option('--from <step>', 'switch to live calls at this step, whose id show --ids prints')
    .option('--result <json>', 'with --from, give that step this result')
    .addOption(
      new Option(
        '--only <instance>',
        'run one subagent live and in isolation, on its recorded task',
      ).conflicts(['liveOnChange', 'from']),
    )
    .addOption(
      new Option(
        '--stub <tool[=json]>',
        'in a live run, return this value instead of calling the tool; repeatable',
      )
        .argParser(collectValues)
        .conflicts(['check', 'realTools']),
    )
    .option('--model <id>', 'with --only, try another model')
    .addOption(
      new Option(
        '--stale <choice>',
        'what to do when live and replayed calls may depend on side effects of each other',
      ).choices(STALE_CHOICES),
    )
    .option('--ignore <pattern>', 'a regular expression for text that may change; repeatable', collectValues)
    .addOption(
      new Option('--real-tools', 'run the Python tools, and compare their results too').conflicts(
        liveOptions,
      ),
    )
    .addOption(
      new Option('--record-again', 'run it live from the start, and replace the recording').conflicts([
        'liveOnChange',
        'from',
        'only',
        'record',
      ]),
    );
  addCommonOptions(command).action(async (path: string, options: ReplayCommandOptions) => {
    process.exitCode = options.check
      ? await (await import('./replay-check')).checkRecordings(path, options)
      : await (await import('./replay-run')).replayRun(path, options);
  });
}
