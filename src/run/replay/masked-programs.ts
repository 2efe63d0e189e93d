import type { Message } from '../../trace/events';
import type { Unmasker } from '../../trace/masking/unmasker';
import type { StartedStep } from '../responder';
import type { Recording } from './recording';

/**
 * A replayed program that is given a mask computes other values from it than it did from the secret. Its code and
 * its tools' results all come from the recording, so those values say nothing about the current code.
 */
export class MaskedPrograms {
  /** By recorded program: its code, and the results of its calls. */
  private readonly inputs = new Map<string, unknown[]>();
  private readonly programsByCallId = new Map<string, string>();
  private readonly maskedStates = new Map<string, boolean>();

  constructor(
    private readonly recording: Recording,
    private readonly unmasker: Unmasker,
  ) {
    for (const { start, end } of recording.steps.values()) {
      if (start.kind === 'tool') this.inputs.get(start.parent ?? '')?.push(end?.output);
      if (start.kind !== 'program') continue;
      this.inputs.set(start.step, [start.input]);
      if (start.callId) this.programsByCallId.set(start.callId, start.step);
    }
  }

  /** Whether such a program made the recorded `step`, or the call that it belongs to. */
  includesStep({ parent = '' }: StartedStep) {
    return this.isMasked(parent) || this.isMasked(this.recording.steps.get(parent)?.start.parent ?? '');
  }

  /** Whether the recorded `message` is such a program's result. */
  includesMessage(message: Message | undefined) {
    return this.isMasked(this.programsByCallId.get(message?.callId ?? '') ?? '');
  }

  private isMasked(program: string) {
    const isMasked =
      this.maskedStates.get(program) ?? this.unmasker.findUnresolved(this.inputs.get(program)).length > 0;
    this.maskedStates.set(program, isMasked);
    return isMasked;
  }
}
