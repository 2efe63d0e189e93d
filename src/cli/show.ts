import { type Command, Option } from 'commander';
import type { ShowOptions } from './show-run';

export function addShowCommand(program: Command) {
  program
    .command('show')
    .description('Print a recorded run. Needs neither Python nor the source.')
    .argument('<run>', 'an .agentrun file, or an OTLP file')
    .option('--json', 'print one JSON value')
    .option('--agents', 'list only the agents and the steps that failed')
    .option('--ids', "put each step's id before it, for replay --from")
    .addOption(new Option('--otlp', 'print the run as OpenTelemetry spans, in OTLP JSON').conflicts('json'))
    .addOption(
      new Option('--otlp-protobuf', 'print the spans in OTLP protobuf, as Phoenix requires').conflicts([
        'json',
        'otlp',
      ]),
    )
    .action(async (path: string, options: ShowOptions) => {
      const { showRun } = await import('./show-run');
      await showRun(path, options);
    });
}
