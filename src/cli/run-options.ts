/** The options that `run` and `replay` share. */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_BUDGET } from '../run/api';

export interface CommonOptions {
  approve?: 'all' | 'none';
  allowSideEffects?: boolean;
  maxTokens: number;
  maxCost: number;
  timeout?: number;
  python?: string;
  record?: string;
  json?: boolean;
}

export const collectValues = (value: string, previous: string[] = []) => [...previous, value];

function parsePositiveNumber(text: string) {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}

export function addCommonOptions(command: Command) {
  const approve = new Option(
    '--approve <which>',
    'answer approval requests; the default is to prompt in a terminal, and otherwise none',
  );
  return command
    .addOption(approve.choices(['all', 'none']))
    .option(
      '--allow-side-effects',
      'in a rehearsal or replay, let your code connect, start processes and write files',
    )
    .option('--max-tokens <count>', "the run's budget in tokens", parsePositiveNumber, DEFAULT_BUDGET.tokens)
    .option('--max-cost <usd>', "the run's budget in US dollars", parsePositiveNumber, DEFAULT_BUDGET.usd)
    .option(
      '--timeout <seconds>',
      'fail a run that takes longer, and report what it was waiting for',
      parsePositiveNumber,
    )
    .option('--python <path>', "the interpreter; by default the project's .venv, then PATH")
    .option('--record <out>', 'where to write the run file')
    .option('--json', 'print one JSON value');
}
