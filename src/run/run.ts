import { randomUUID } from 'node:crypto';
import type { RunEvent, RunEventOfType, RunFailure } from '../trace/events';
import { applyStopReason } from '../trace/stop-reasons';
import { PendingStepTracker } from './activity';
import type { InputResponse, Run, RunRequest, RunState } from './api';
import { DependencyRecorder } from './dependencies/dependency-recorder';
import { EventSink } from './event-sink';
import {
  createAgentFailure,
  createExitFailure,
  createReportedFailure,
  formatMissingPatchTargets,
  type RuntimeVersions,
} from './failures';
import {
  createLaunchCommand,
  createResponders,
  describeProgram,
  prepareWarmProcess,
  startTap,
} from './launch';
import { PendingInputRequests } from './pending-input-requests';
import { parseTapLine, type ReportOf, type TapReport } from './protocol';
import { explainVersionChange } from './replay/version-change';
import type { RunControl, UntimedEvent } from './responder';
import { ResponderChain } from './responder-chain';
import { generateSample } from './responders/sample';
import { RunClock } from './run-clock';
import { RunSecrets } from './run-secrets';
import { SideEffectGuard } from './side-effect-guard';
import type { ProcessExit, Tap } from './tap-process';
import { TurnQueue } from './turn-queue';
import { Watchdog } from './watchdog';

/** Time allowed for the tap to end its process tree. Deleting a sandbox takes longer. */
const STOP_TIMEOUT_MS = { default: 1500, sandbox: 6000 };
/** With these the run was stopped on purpose, and nothing in it failed. */
const INTENTIONAL_STOP_KINDS = new Set<RunFailure['kind']>([
  'budget',
  'staleState',
  'runInFull',
  'secretMissing',
]);
/**
 * The header contains the run's input, so it may be delayed until the program's secrets are known, at most
 * until one of these events.
 */
const HEADER_FLUSH_EVENTS = new Set<RunEvent['type']>(['output', 'instanceStart']);
const STDERR_TAIL_LENGTH = 2000;

/** Throws only when the run file cannot be made. Every later failure is in the run's end. */
export function startRun(request: RunRequest): Run {
  return new ActiveRun(request);
}

class ActiveRun implements Run {
  readonly id = randomUUID();
  readonly ended: Promise<RunEventOfType<'runEnd'>>;
  private readonly clock = new RunClock();
  private readonly changeListeners = new Set<() => void>();
  private readonly pendingInputRequests = new PendingInputRequests(() => this.notifyChange());
  private readonly pauses = new Set<object>();
  private readonly freshIds = new Set<string>();
  private readonly secrets: RunSecrets;
  private readonly sink: EventSink;
  private readonly turns: TurnQueue;
  private readonly activity = new PendingStepTracker();
  private readonly watchdog: Watchdog;
  private readonly dependencyRecorder: DependencyRecorder;
  private readonly guard: SideEffectGuard;
  private readonly responderChain: ResponderChain;
  private readonly tap: Tap;
  private phase: 'starting' | 'running' | 'ended' = 'starting';
  private versions: RuntimeVersions = {};
  private failure: RunFailure | undefined;
  private isStopped = false;
  private stopTimeoutMs = STOP_TIMEOUT_MS.default;
  private stderr = '';
  private releaseUserPause: (() => void) | undefined;

  constructor(private readonly request: RunRequest) {
    const { target } = request;
    this.secrets = new RunSecrets(request);
    // The suffix keeps a recording's mask from being refilled with the value that has its ordinal in this run.
    const hasRecordedMasks = request.replay || request.only?.taskSource || this.secrets.hasMaskedInput;
    const ordinalSuffix = hasRecordedMasks ? `-${this.id.slice(0, 4)}` : '';
    this.sink = new EventSink(request.recordTo, this.secrets.store, ordinalSuffix, ({ message }) =>
      this.emitEvent({
        type: 'notice',
        kind: 'info',
        cutShort: true,
        text: `The rest of this run is not saved: ${message}`,
      }),
    );
    this.turns =
      target.kind === 'agent'
        ? new TurnQueue([target.message, ...(target.laterMessages ?? [])], !!target.keepOpen)
        : new TurnQueue([], false);
    this.dependencyRecorder = new DependencyRecorder(request);
    this.guard = new SideEffectGuard(request, () => this.turns.isOver);
    this.responderChain = new ResponderChain(
      [this.dependencyRecorder, ...createResponders(request, this.secrets.store), this.guard],
      () => {
        this.tap.send({ type: 'stopTime' });
        return () => this.tap.send({ type: 'startTime' });
      },
    );
    this.tap = startTap(request, {
      onLine: (line) => this.handleLine(line).catch((error: Error) => this.stopWithInternalError(error)),
      onOutput: (stream, text) => {
        if (stream === 'stderr') this.stderr = (this.stderr + text).slice(-STDERR_TAIL_LENGTH);
        this.emitEvent({ type: 'output', stream, text });
      },
    });
    this.watchdog = new Watchdog({
      timeoutSeconds: request.timeoutSeconds,
      formatPending: () => this.formatPending(),
      isStarting: () => this.phase === 'starting',
      onChange: () => this.notifyChange(),
      onTimeout: (message) => this.stop({ kind: 'timeout', message }),
    });
    this.ended = this.tap.exited.then((exit) => this.handleExit(exit));
    const control: RunControl = {
      freshIds: this.freshIds,
      emit: (event) => this.emitEvent(event),
      requestInput: (request, signal) =>
        this.pendingInputRequests.requestInput(this.sink.maskInputRequest(request), signal),
      pause: (reason) => this.acquirePause(reason),
      mask: (value) => this.sink.mask(value),
      stop: (failure) => this.stop(failure),
      setNextCommit: (instance, { clock, seed }) =>
        this.tap.send({ type: 'nextCommit', instance, clock, seed }),
      updateInterceptedSteps: () => this.sendInterceptedSteps(),
    };
    for (const responder of this.responderChain.responders) responder.attach?.(control);
    for (const text of request.notices ?? []) this.emitEvent({ type: 'notice', kind: 'info', text });
    this.sendInterceptedSteps();
    this.tap.send(createLaunchCommand(request, this.clock.startedAt));
  }

  get state(): RunState {
    if (this.phase === 'ended') return 'ended';
    return this.clock.isPaused ? 'paused' : this.turns.isIdle ? 'idle' : this.phase;
  }

  get inputRequests() {
    return this.pendingInputRequests.list;
  }

  get stallMessage() {
    const awaitsUser = this.state === 'paused' || this.inputRequests.length > 0;
    return awaitsUser ? undefined : this.watchdog.stallMessage;
  }

  onEvents(listener: (events: readonly RunEvent[]) => void) {
    this.sink.listeners.add(listener);
    return () => void this.sink.listeners.delete(listener);
  }

  onChange(listener: () => void) {
    this.changeListeners.add(listener);
    return () => void this.changeListeners.delete(listener);
  }

  answer(request: string, answer: InputResponse) {
    this.pendingInputRequests.answer(request, answer);
  }

  send(message: string) {
    this.turns.send(message);
    this.notifyChange();
  }

  finish() {
    this.turns.finish();
    this.notifyChange();
  }

  pause() {
    this.releaseUserPause ??= this.acquirePause('user');
  }

  resume() {
    this.releaseUserPause?.();
    this.releaseUserPause = undefined;
    for (const responder of this.responderChain.responders) responder.onResumeRequested?.();
  }

  stop(failure?: RunFailure) {
    if (this.phase === 'ended') return;
    if (!this.isStopped) this.failure ??= failure;
    this.isStopped = true;
    this.tap.stop(this.stopTimeoutMs);
  }

  private acquirePause(reason: RunEventOfType<'pause'>['reason']) {
    const pauseToken = {};
    if (this.pauses.add(pauseToken).size === 1) {
      this.clock.pause();
      this.tap.send({ type: 'pause' });
      this.emitEvent({ type: 'pause', reason });
      this.notifyChange();
    }
    return () => {
      if (!this.pauses.delete(pauseToken) || this.pauses.size > 0 || this.isStopped) return;
      this.tap.send({ type: 'resume' });
      this.emitEvent({ type: 'resume', pausedMs: this.clock.resume() });
      this.notifyChange();
    };
  }

  /** The user's own program may be doing its own work whenever no step is open. */
  private formatPending() {
    const isLoading = this.phase === 'starting' && this.request.target.kind === 'agent';
    return isLoading ? 'Python to import the program and start its agent' : this.activity.formatPending();
  }

  private sendInterceptedSteps() {
    this.tap.send({
      type: 'holds',
      before: this.responderChain.getInterceptedKinds('before'),
      after: this.responderChain.getInterceptedKinds('after'),
    });
  }

  /** Flushes pending events first, so that listeners see a change only after the events that caused it. */
  private notifyChange() {
    queueMicrotask(() => {
      this.sink.flush();
      for (const listener of this.changeListeners) listener();
    });
  }

  private emitEvent(event: UntimedEvent) {
    this.recordEvent({ ...event, at: this.clock.getElapsedMs() });
  }

  private recordEvent(event: RunEvent) {
    if (this.phase === 'ended') return;
    this.clock.recordEventTime(event.at);
    if (!this.responderChain.shouldHideEvent(event)) this.sink.push(event);
    if (this.versions.python && HEADER_FLUSH_EVENTS.has(event.type)) this.startEvents();
    this.responderChain.observe(event);
    this.turns.observe(event);
    this.activity.observe(event);
    if (event.type !== 'output') this.watchdog.recordProgress();
    if (!this.isStopped) this.failure ??= this.activity.fatalFailure;
    if (!this.isStopped && this.activity.isAbandoned) this.stop();
    // Starting the warm process earlier would slow this run down.
    if (event === this.turns.lastTurnEnd || (event.type === 'runEnd' && this.phase === 'running'))
      prepareWarmProcess(this.request);
    if (event.type !== 'instanceStart') return;
    this.secrets.store.hasAgentStarted = true;
    if (event.sandbox) this.stopTimeoutMs = STOP_TIMEOUT_MS.sandbox;
    if (this.phase === 'starting') this.notifyChange();
    this.phase = 'running';
  }

  private async handleLine(line: string) {
    // A process that is killed may leave half a line.
    if (this.isStopped && !line.endsWith('}')) return;
    const message = parseTapLine(line);
    if ('at' in message)
      return this.recordEvent(
        this.responderChain.amendEvent(message.type === 'instanceEnd' ? applyStopReason(message) : message),
      );
    if (!('id' in message)) return this.handleReport(message);
    const reply = await this.createReply(message);
    if (!this.isStopped) this.tap.send({ ...reply, type: 'reply', id: message.id });
  }

  private handleReport(report: Exclude<TapReport, { id: number }>) {
    if (report.type === 'hello') {
      this.versions = report.versions;
      if (!this.secrets.inputMayHaveSecret) this.startEvents();
    } else if (report.type === 'fileWritten') {
      this.dependencyRecorder.recordWrittenFile(report.path);
    } else if (report.type === 'heartbeat') {
      for (const responder of this.responderChain.responders) responder.onHeartbeat?.();
    } else if (report.type === 'blockingThreads') {
      this.activity.blockingThreads = report.names;
    } else if (report.type === 'freshIds') {
      for (const id of report.ids) this.freshIds.add(id);
    } else if (report.type === 'pythonDebugger') {
      this.request.pythonDebugger?.onListening(report.port);
    } else if (report.type === 'tooLarge') {
      this.stopWithInternalError(new Error(`One of its values is over the limit of ${report.megabytes} MB.`));
    } else if (report.type === 'invalidCommand') {
      this.stopWithInternalError(new Error(`The Python process rejected a command. ${report.reason}`));
    } else if (report.type === 'lacking') {
      this.emitEvent({
        type: 'notice',
        kind: 'info',
        text: formatMissingPatchTargets(report, this.versions),
      });
    } else if (report.type !== 'fit' && !this.isStopped && !this.guard.hasStoppedProgram)
      this.failure ??= createReportedFailure(report, this.request, this.versions, {
        turnError: this.turns.lastTurnEnd?.error,
        raisedModelCall: this.activity.raisedModelCall,
      });
  }

  private async createReply(report: Extract<TapReport, { id: number }>): Promise<object> {
    switch (report.type) {
      case 'before':
        return this.responderChain.before(report.step);
      case 'after':
        return report.end.type === 'stepEnd' ? this.responderChain.after(report.end) : {};
      case 'recall':
        return this.responderChain.getRecordedDiscovery(report);
      case 'arrival':
        return this.responderChain.handleIncomingMessage(report);
      case 'sessionInputs':
        return this.resolveSessionInputs(report);
      case 'sideEffect':
        return this.guard.reportRejection(report);
      case 'variables':
        this.secrets.addVariables(report);
        return {};
      case 'nextTurn':
        this.notifyChange();
        return { text: await this.getNextMessage() };
    }
  }

  private async getNextMessage() {
    const text = await new Promise<string | undefined>((reply) => this.turns.requestNextMessage(reply));
    const failure = this.secrets.checkMessage(text);
    if (failure) this.stop(failure);
    return this.secrets.fillMessage(text);
  }

  private resolveSessionInputs({ schemas }: ReportOf<'sessionInputs'>) {
    const { mode } = this.request;
    const failure = this.secrets.checkSessionInputs();
    if (failure) this.stop(failure);
    const providedInputs = this.secrets.getSessionInputs() ?? {};
    const unknownId = Object.keys(providedInputs).find((id) => !Object.hasOwn(schemas, id));
    if (unknownId !== undefined) {
      const ids = Object.keys(schemas).join(', ') || 'none';
      this.stop({
        kind: 'badRequest',
        message: `No session input has the id "${unknownId}". The ids are: ${ids}.`,
      });
    }
    const missing = Object.entries(schemas).filter(
      ([id]) => mode !== 'live' && !Object.hasOwn(providedInputs, id),
    );
    return {
      given: providedInputs,
      madeUp: Object.fromEntries(missing.map(([id, schema]) => [id, generateSample(schema)])),
    };
  }

  private stopWithInternalError({ message }: Error) {
    this.stop({ kind: 'crashed', message: `Agent Tree could not trace this run: ${message}` });
  }

  private startEvents() {
    if (this.sink.hasStarted) return;
    const program = describeProgram(this.request);
    const { id, versions } = this;
    const { startedAt } = this.clock;
    this.sink.start({
      type: 'run',
      at: 0,
      id,
      startedAt,
      ...program,
      message: this.secrets.fillMessage(program.message),
      sessionInputs: this.secrets.getSessionInputs(),
      tools: this.secrets.fillToolModes(program.tools),
      ...(this.request.replay?.recording.hasMockResults && { replaysRehearsal: true }),
      versions,
      exactIntegers: true,
    });
  }

  private getOutcome(exit: ProcessExit): Pick<RunEventOfType<'runEnd'>, 'status' | 'failure'> {
    const { lastTurnEnd } = this.turns;
    const recordedVersions = this.request.replay?.recording.header.versions;
    const failure = explainVersionChange(this.failure, recordedVersions, this.versions);
    if (failure) return { status: INTENTIONAL_STOP_KINDS.has(failure.kind) ? 'stopped' : 'failed', failure };
    if (this.isStopped) return { status: 'stopped' };
    // The user's own program decides for itself whether a failed agent is a failure.
    const isUserProgram = this.request.target.kind !== 'agent';
    const hasExitedBadly = exit.code !== 0 && !this.guard.hasStoppedProgram;
    const openStep = this.activity.findOpenUserCode();
    const hasExitedEarly = (isUserProgram ? !!openStep : !this.turns.isOver) && !this.guard.hasStoppedProgram;
    if (hasExitedBadly || hasExitedEarly || !this.versions.python || (!isUserProgram && !lastTurnEnd)) {
      const exitFailure = createExitFailure(exit, this.request, this.versions, this.stderr, openStep);
      return { status: 'failed', failure: exitFailure };
    }
    if (!isUserProgram && lastTurnEnd?.error)
      return { status: 'failed', failure: createAgentFailure(lastTurnEnd.error) };
    return { status: 'completed' };
  }

  /**
   * Replayed results contain the recording's ids. Returns undefined if the recording does not list its
   * generated ids.
   */
  private getFreshIdsToRecord() {
    const { replay } = this.request;
    const recordedIds = replay ? replay.recording.end?.freshIds : [];
    return recordedIds && [...recordedIds, ...this.freshIds];
  }

  private handleExit(exit: ProcessExit) {
    this.startEvents();
    // A replay that starts no agent differs from a recording that has one.
    const isReplayOver = this.request.mode === 'replay' && exit.code === 0;
    if (!this.isStopped && (this.phase === 'running' || isReplayOver))
      for (const responder of this.responderChain.responders) responder.finish?.();
    const outcome = this.getOutcome(exit);
    const exitCode = this.request.target.kind === 'agent' ? undefined : (exit.code ?? undefined);
    const end = this.responderChain.amendEvent<RunEventOfType<'runEnd'>>({
      type: 'runEnd',
      at: this.clock.getElapsedMs(),
      ...outcome,
      text: this.turns.lastTurnEnd?.text,
      exitCode,
      stoppedByGuard: this.guard.hasStoppedProgram || undefined,
      freshIds: this.getFreshIdsToRecord(),
    });
    this.recordEvent(end);
    this.phase = 'ended';
    this.watchdog.dispose();
    this.pendingInputRequests.clear();
    this.sink.close();
    this.notifyChange();
    return this.sink.mask(end);
  }
}
