import { TextComparator } from '../../trace/compare/text-comparator';
import type { RunEvent, RunEventOfType } from '../../trace/events';
import type { SecretStore } from '../../trace/masking/secret-store';
import { Unmasker } from '../../trace/masking/unmasker';
import { findToolMode } from '../../trace/tool-mode-lookup';
import type { RunRequest, TaskSource } from '../api';
import type { InterceptDecision, Responder, RunControl, StartedStep } from '../responder';
import type { Approvals } from '../responders/user-input';
import { ChangeDetector } from './change-detector';
import { findMaskedResultReason } from './masked-results';
import { ModelRequestIndex } from './model-request-index';
import type { RecordedStep } from './recording';
import { RecordingComparator } from './recording-comparator';

type Match = { recorded: RecordedStep; end: RunEventOfType<'stepEnd'>; staleText?: string };

const getCallKey = ({ instance, callId }: StartedStep) => `${instance} ${callId}`;

/** The successful tool calls of the task's instance and its descendants, without stubbed or rehearsed results. */
function listRecordedCalls({ recording, instance }: TaskSource) {
  // A replay marks every result as served from the recording, also a rehearsed one.
  if (recording?.header.replaysRehearsal) return [];
  return [...(recording?.steps.values() ?? [])].filter(
    ({ start, end }) =>
      start.kind === 'tool' &&
      `${start.instance}/`.startsWith(`${instance}/`) &&
      end?.status === 'ok' &&
      end.served !== 'stub' &&
      end.served !== 'rehearsal',
  );
}

/**
 * Prevents an isolated run of a recorded task from repeating side effects. Each recorded call is replayed
 * once. Any other call executes only if it is read-only or the user approves it.
 */
export class RecordedCalls implements Responder {
  readonly interceptedSteps = { before: ['approval', 'tool'] } as const;
  private readonly unusedCalls: Set<RecordedStep>;
  private readonly detector: ChangeDetector | undefined;
  private readonly comparator: RecordingComparator;
  private readonly unmasker: Unmasker;
  private readonly modes;
  /** By call: whether the SDK's approval was put to the user, or granted here because the call had a match. */
  private readonly approvalSources = new Map<string, 'user' | 'recording'>();
  private readonly replayedEnds = new Map<string, RunEventOfType<'stepEnd'>>();
  private hasLiveWrite = false;
  private isSandboxLive = false;
  private control!: RunControl;

  constructor(
    task: TaskSource,
    { projectRoot, tools = {} }: RunRequest,
    secrets: SecretStore,
    private readonly approvals: Approvals,
  ) {
    const { recording } = task;
    const textComparator = new TextComparator(secrets);
    textComparator.addMovedDirectory(recording?.header.program?.root, projectRoot);
    this.comparator = new RecordingComparator(
      textComparator,
      new ModelRequestIndex(),
      new ModelRequestIndex(),
      recording?.header.exactIntegers,
    );
    this.unusedCalls = new Set(listRecordedCalls(task));
    this.detector = recording && new ChangeDetector(recording, projectRoot);
    this.unmasker = new Unmasker(secrets);
    this.modes = new Map(Object.entries(tools));
  }

  attach(control: RunControl) {
    this.control = control;
  }

  /** A replayed result keeps its dependencies, so that a re-run of this run can verify it. */
  amendEvent(event: RunEvent): RunEvent {
    if (event.type !== 'stepEnd') return event;
    const { dependencies } = this.replayedEnds.get(event.step) ?? {};
    return dependencies ? { ...event, dependencies } : event;
  }

  before(
    step: StartedStep,
    signal: AbortSignal,
  ): InterceptDecision | undefined | Promise<InterceptDecision | undefined> {
    if (findToolMode(this.modes, step.name)?.mode === 'return') return undefined;
    const match = this.findMatch(step);
    const isReplayed = match !== undefined && match.staleText === undefined;
    if (step.kind === 'approval') {
      this.approvalSources.set(getCallKey(step), isReplayed ? 'recording' : 'user');
      return isReplayed ? { result: { output: { approved: true } }, served: 'recording' } : undefined;
    }
    if (!isReplayed) return this.executeIfAllowed(step, match?.staleText, signal);
    const { raw, output = null } = match.end;
    this.unusedCalls.delete(match.recorded);
    this.replayedEnds.set(step.step, match.end);
    return { result: raw === undefined ? { output } : { raw }, served: 'recording' };
  }

  private findMatch(step: StartedStep): Match | undefined {
    // A live call may have changed what these would return.
    if ((step.readOnly && this.hasLiveWrite) || (step.origin === 'sandbox' && this.isSandboxLive))
      return undefined;
    const recordedCall = [...this.unusedCalls].find(
      ({ start }) => start.name === step.name && !this.comparator.compareSteps(start, step),
    );
    if (!recordedCall?.end) return undefined;
    const reason =
      findMaskedResultReason(this.unmasker, recordedCall) ??
      this.detector?.findStaleReason(step, recordedCall);
    return { recorded: recordedCall, end: this.unmasker.unmask(recordedCall.end), staleText: reason?.text };
  }

  private async executeIfAllowed(step: StartedStep, staleText: string | undefined, signal: AbortSignal) {
    const approvalSource = this.approvalSources.get(getCallKey(step));
    const needsApproval = approvalSource === 'recording' || (!approvalSource && !step.readOnly);
    if (staleText && !step.readOnly) {
      const text = `${staleText}, so this call was not served from the recording.`;
      this.control.emit({ type: 'notice', kind: 'info', text, instance: step.instance });
    }
    // In Ask First mode, the next responder prompts the user.
    if (needsApproval && findToolMode(this.modes, step.name)?.mode !== 'ask') {
      const denial = await this.approvals.confirmCall(this.control, step, signal);
      if (denial) return denial;
    }
    this.hasLiveWrite ||= !step.readOnly;
    this.isSandboxLive ||= step.origin === 'sandbox' && !step.readOnly;
    return undefined;
  }
}
