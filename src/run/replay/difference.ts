/** How the current run deviates from its recording. Code branches on `code`; only `formatDifference` has text. */
import type { IncomingAgentMessage, StartedStep } from '../responder';

type StepLabel = Pick<StartedStep, 'kind' | 'name'>;

export type DifferenceCause =
  | { code: 'instructionsChanged' | 'toolsChanged' | 'orderChanged' | 'deadlock' }
  | { code: 'instanceAdded' | 'instanceMissing' }
  | { code: 'settingChanged'; name: string }
  | { code: 'messageChanged'; index: number }
  | { code: 'argumentsChanged' | 'resultChanged'; step: StepLabel }
  | { code: 'stepAdded' | 'stepMissing' | 'stepRetried'; step: StepLabel }
  | { code: 'inputAdded'; input: Pick<IncomingAgentMessage, 'kind' | 'from'> }
  | { code: 'inputMissing'; sender: string };

/** `recorded` and `now` are the compared texts, where the cause has any. */
export type Difference = DifferenceCause & { recorded?: string; now?: string };

const formatStepLabel = ({ kind, name }: StepLabel) =>
  kind === 'model' ? 'a model call' : `the ${kind} ${name}`;

/** Returns the predicate of a sentence whose subject is the agent. */
export function formatDifference(cause: DifferenceCause): string {
  switch (cause.code) {
    case 'instructionsChanged':
      return 'has other instructions';
    case 'settingChanged':
      return `has other settings (${cause.name})`;
    case 'toolsChanged':
      return 'offers its model other tools';
    case 'messageChanged':
      return cause.index === 0
        ? 'sends its model another system prompt'
        : `sends its model something else as message ${cause.index + 1}`;
    case 'argumentsChanged':
      return `gives ${cause.step.name} other arguments`;
    case 'resultChanged':
      return `gets another result from ${formatStepLabel(cause.step)}`;
    case 'stepAdded':
      return `makes ${formatStepLabel(cause.step)} that was not recorded`;
    case 'stepMissing':
      return `no longer makes ${formatStepLabel(cause.step)}`;
    case 'stepRetried':
      return `tries again ${formatStepLabel(cause.step)} that had failed`;
    case 'inputAdded': {
      const { kind, from = 'the user' } = cause.input;
      return `gets a ${kind === 'user' ? 'message' : kind} from ${from} that was not recorded`;
    }
    case 'inputMissing':
      return `no longer hears from ${cause.sender}`;
    case 'instanceAdded':
      return 'is not in the recording';
    case 'instanceMissing':
      return 'is no longer started';
    case 'orderChanged':
      return 'takes its steps in another order';
    case 'deadlock':
      return 'cannot proceed in the recorded order';
  }
}
