import type { Json } from '../common/exact-json';
import type {
  Message,
  MessagePart,
  RunError,
  RunEvent,
  RunEventOfType,
  RunFailure,
  StepKind,
  Usage,
} from '../trace/events';
import type { InputRequest, InputResponse } from './api';

export type StartedStep = RunEventOfType<'stepStart'>;
export type DiscoveryResult = Omit<RunEventOfType<'listing'>, 'type' | 'at'>;
export type IncomingAgentMessage = Pick<RunEventOfType<'commit'>, 'instance' | 'from' | 'kind'>;
type DistributiveOmit<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
export type UntimedEvent = DistributiveOmit<RunEvent, 'at'>;
export type NewInputRequest = DistributiveOmit<InputRequest, 'id'>;

/**
 * A step's result: a model's answer, a value, an error, or a recorded `raw`.
 * An approval's value is `{approved}`. A hook's is null to leave everything as it is.
 */
export type StepResult =
  { answer: MessagePart[]; usage?: Usage } | { output: Json } | { error: string } | { raw: Json };

/** Changes to a step that still executes. The next responder is called too. */
export interface StepAdjustments {
  /** Other arguments for a tool, a spawn or a message. */
  input?: Json;
  /** Another model for the child that a spawn starts. */
  model?: string;
  /** For a spawn, the messages that precede the child's task. */
  conversation?: Message[];
  /** Lets a spawn or a message pass the limit of concurrent children, as it did in a recording. */
  unlimited?: boolean;
  /** Ids of replayed tool and hook steps to execute before this step. */
  redo?: string[];
}

export type InterceptDecision =
  | StepAdjustments
  /** Skips the step. `served` is omitted when the user supplied the result. */
  | { result: StepResult; served?: RunEventOfType<'stepEnd'>['served'] }
  /** Raise what the step raised in a recording. */
  | { result: { exception: RunError } }
  /** Executes the step, even in a dry run. */
  | ({ live: true } & StepAdjustments);

/** The operations that a responder can perform on its run. */
export interface RunControl {
  /** The UUIDs that the run's process has generated so far, in lower case. */
  readonly freshIds: ReadonlySet<string>;
  emit(event: UntimedEvent): void;
  /** Never settles if `signal` aborts first, which cancels the request. */
  requestInput(request: NewInputRequest, signal?: AbortSignal): Promise<InputResponse>;
  /** Pauses all agents until the returned function is called. Pauses may overlap. */
  pause(reason: RunEventOfType<'pause'>['reason']): () => void;
  /** The value with its secrets masked, for showing it. */
  mask<Value>(value: Value): Value;
  stop(failure?: RunFailure): void;
  /** Sets the clock and random seed that the programs of `instance` get from its next commit. */
  setNextCommit(instance: string, recorded: { clock: number; seed: number }): void;
  /** Call this after a responder's `interceptedSteps` has changed. */
  updateInterceptedSteps(): void;
}

/** Intercepts steps and decides how they are executed. The values that it receives are not masked. */
export interface Responder {
  /** The steps that wait for `before` and `after`. The others run without a round trip. */
  readonly interceptedSteps?: { before?: readonly StepKind[]; after?: readonly StepKind[] };
  /** By default the runtime's clock is stopped while a responder delays a step. This keeps it running. */
  readonly keepsClockRunning?: boolean;
  attach?(control: RunControl): void;
  /** Completes an event before it is recorded or observed. The result has the same `type`. */
  amendEvent?(event: RunEvent): RunEvent;
  observe?(event: RunEvent): void;
  /** The step waits until this settles. `signal` aborts if the runtime cancels the step meanwhile. */
  before?(
    step: StartedStep,
    signal: AbortSignal,
  ): InterceptDecision | undefined | Promise<InterceptDecision | undefined>;
  /** Receives the final decision on an intercepted step before the tap does. May still stop the run. */
  checkDecision?(step: StartedStep, decision: InterceptDecision): void;
  /** The result waits until this settles, and is replaced by the one returned. */
  after?(
    step: StartedStep,
    end: RunEventOfType<'stepEnd'>,
    signal: AbortSignal,
  ): StepResult | undefined | Promise<StepResult | undefined>;
  /** With a recording, what another agent or the user sends to an instance waits until this settles. */
  onIncomingMessage?(message: IncomingAgentMessage): Promise<void>;
  /** With a recording, Python's event loop is responsive. */
  onHeartbeat?(): void;
  /** The user pressed Resume, which by itself ends only their own pause. */
  onResumeRequested?(): void;
  /** Keeps an event out of the run file and the trace. */
  shouldHideEvent?(event: RunEvent): boolean;
  /** In a dry run, returns a server's recorded discovery result. Undefined means an empty result. */
  getRecordedDiscovery?(discovery: DiscoveryResult): Pick<DiscoveryResult, 'raw' | 'error'> | undefined;
  /** The program has ended by itself. This is the last moment to emit something, or to fail the run. */
  finish?(): void;
}
