import { truncateToLine } from '../common/truncate-to-line';
import { addCostTotals, calculateCallTotals, DEFAULT_PRICES, type Prices } from './cost';
import type { RunEvent, RunEventOfType } from './events';
import { RUN_LIMIT_MESSAGES, RUN_LIMITS } from './limits';
import { OverflowCounter } from './overflow-counter';
import { computeFingerprint, previewAnswer, previewInput, previewResult } from './previews';
import {
  type EventOrdinal,
  formatInstanceLabel,
  getInstanceNames,
  getParentInstancePath,
  type Instance,
  isSpanOpen,
  type SpanKind,
  type TraceSpan,
} from './span';

const INPUT_REQUEST_KINDS = new Set<SpanKind>(['approval', 'signIn', 'clientTool']);
const STREAMED_TAIL_LENGTH = 120;

/** Returns the last streamed text of an interrupted model call. */
const getStreamedTail = ({ model }: TraceSpan) => truncateToLine(model?.streamed?.tail ?? '');

/** A run as a tree of spans with totals, built one event at a time. */
export class RunIndex {
  readonly spans: TraceSpan[] = [];
  readonly roots: TraceSpan[] = [];
  readonly instances = new Map<string, Instance>();
  readonly steps = new Map<string, TraceSpan>();
  readonly kinds = new Set<SpanKind>();
  readonly contents = new Map<string, EventOrdinal>();
  readonly output: EventOrdinal[] = [];
  readonly notices: RunEventOfType<'notice'>[] = [];
  /** The points at which the run diverged from its recording. */
  readonly differences: { text: string; span: TraceSpan; ordinal: EventOrdinal }[] = [];
  readonly totals = { modelCalls: 0, toolCalls: 0, tokens: 0, cost: 0, unpricedCalls: 0, errors: 0 };
  /** The part of `totals.tokens` that came from a recording. */
  recordedTokens = 0;
  header: RunEventOfType<'run'> | undefined;
  end: RunEventOfType<'runEnd'> | undefined;
  /** The last answer of a root. */
  text = '';
  /** The time of the latest event. A conversation that is closed while idle ends with its last turn. */
  latestTime = 0;
  private isSealed = false;
  private overflow: OverflowCounter | undefined;
  private ordinal: EventOrdinal = -1;

  constructor(private prices: Prices = DEFAULT_PRICES) {}

  get status() {
    return this.end?.status ?? (this.isSealed ? 'unfinished' : 'running');
  }

  /** When the first agent began. Starting Python and importing the SDK come before it. */
  get startTime() {
    return this.roots[0]?.startTime ?? this.latestTime;
  }

  getInstanceSpan(instance: Instance) {
    return this.spans[instance.span] as TraceSpan;
  }

  add(event: RunEvent) {
    if (event.type !== 'delta') this.ordinal++;
    if (event.at > this.latestTime && (event.type !== 'runEnd' || this.spans.some(isSpanOpen)))
      this.latestTime = event.at;
    this.overflow ??= this.detectOverflow(event);
    if (this.overflow && !this.overflow.canIndex(event)) return this.overflow.countEvent(event, this.prices);
    switch (event.type) {
      case 'run':
        this.header = event;
        break;
      case 'instanceStart':
        this.startInstance(event);
        break;
      case 'turn':
        this.startTurn(event);
        break;
      case 'instanceEnd':
        this.endTurn(event);
        break;
      case 'delivery':
        this.addDelivery(event);
        break;
      case 'content':
        this.contents.set(event.id, this.ordinal);
        break;
      case 'stepStart':
        this.startStep(event);
        break;
      case 'delta':
        this.appendDelta(event);
        break;
      case 'change':
        this.addChange(event);
        break;
      case 'stepEnd':
        this.endStep(event);
        break;
      case 'output':
        this.output.push(this.ordinal);
        break;
      case 'notice':
        this.notices.push(event);
        break;
      case 'difference':
        this.addDifference(event);
        break;
      case 'runEnd':
        this.end = event;
        this.closeOpenSpans('stopped');
        break;
    }
  }

  /** Marks the end of the event stream. A run without a `runEnd` event becomes unfinished. */
  seal() {
    this.isSealed = true;
    if (!this.end) this.closeOpenSpans('unfinished');
  }

  setPrices(prices: Prices) {
    this.prices = prices;
    for (const sum of [this.totals, ...this.spans])
      Object.assign(sum, { tokens: 0, cost: 0, unpricedCalls: 0 });
    for (const span of this.spans) this.addSpanCost(span);
    if (this.overflow) addCostTotals(this.totals, this.overflow.unindexedTotals);
  }

  /** A run file never exceeds `RUN_LIMITS`, but a live run can. */
  private detectOverflow({ type, at: time }: RunEvent) {
    const opensSpan = type === 'stepStart' || type === 'instanceStart';
    const isFull = opensSpan && this.steps.size + this.instances.size >= RUN_LIMITS.steps;
    if (!isFull && this.ordinal < RUN_LIMITS.events) return undefined;
    const text = `${RUN_LIMIT_MESSAGES[isFull ? 'steps' : 'events']} The run continues, but later steps are not listed. Input requests, cost and the final status are still shown.`;
    this.notices.push({ type: 'notice', at: time, kind: 'info', text, cutShort: true });
    return new OverflowCounter(this);
  }

  private openSpan(
    kind: SpanKind,
    name: string,
    time: number,
    instance: Instance,
    parent: TraceSpan | undefined,
  ) {
    const span: TraceSpan = {
      id: this.spans.length,
      kind,
      name,
      parent,
      instance,
      children: undefined,
      startTime: time,
      endTime: undefined,
      status: 'running',
      input: '',
      result: '',
      tokens: 0,
      cost: 0,
      unpricedCalls: 0,
      errors: 0,
      startOrdinal: this.ordinal,
      endOrdinal: undefined,
      changes: undefined,
      served: undefined,
      fingerprint: 0,
      model: undefined,
      spawnedInstance: undefined,
      revision: 0,
    };
    this.spans.push(span);
    this.kinds.add(kind);
    if (!parent) this.roots.push(span);
    else if (parent.children) parent.children.push(span);
    else parent.children = [span];
    return span;
  }

  private startInstance(event: Omit<RunEventOfType<'instanceStart'>, 'type'>) {
    const parent = event.parent === undefined ? undefined : this.instances.get(event.parent);
    const instance: Instance = {
      path: event.instance,
      parent,
      node: event.node,
      config: event.config,
      settings: event.settings,
      declaredNodes: event.declares?.nodes ?? [],
      span: this.spans.length,
      modelCalls: 0,
      toolCalls: 0,
      inputTokens: 0,
      outputTokens: 0,
      errors: 0,
      firstTurn: undefined,
      openWaits: 0,
      openInputRequests: 0,
      lastModelCall: undefined,
      deliveries: [],
      stopReasons: [],
      resultUnawaited: false,
    };
    this.instances.set(instance.path, instance);
    const span = this.openSpan(
      'agent',
      getInstanceNames(instance).name,
      event.at,
      instance,
      parent && this.getInstanceSpan(parent),
    );
    span.input = truncateToLine(event.task ?? '');
    const spawn = this.steps.get(event.step ?? '');
    if (spawn?.kind === 'spawn')
      Object.assign(spawn, { spawnedInstance: instance, revision: spawn.revision + 1 });
    return instance;
  }

  /**
   * Creates a missing instance, so that its steps are indexed even if its `instanceStart` line is corrupt.
   */
  private getOrCreateInstance({ instance, at: time }: { instance: string; at: number }) {
    const existing = this.instances.get(instance);
    if (existing) return existing;
    return this.startInstance({
      instance,
      at: time,
      parent: getParentInstancePath(instance),
      node: null,
      settings: {},
    });
  }

  private startTurn(event: RunEventOfType<'turn'>) {
    const instance = this.getOrCreateInstance(event);
    const agent = this.getInstanceSpan(instance);
    if (instance.firstTurn === undefined) {
      agent.input ||= truncateToLine(event.text);
      instance.firstTurn = this.ordinal;
    } else if (!this.overflow) {
      const sender = event.from === undefined ? undefined : this.instances.get(event.from);
      const turn = this.openSpan(
        'turn',
        sender ? formatInstanceLabel(sender) : 'You',
        event.at,
        instance,
        agent,
      );
      Object.assign(turn, { input: truncateToLine(event.text), endTime: event.at, status: 'completed' });
    }
    Object.assign(agent, { endTime: undefined, endOrdinal: undefined, result: '' });
    this.refreshStatus(instance);
  }

  private endTurn(event: RunEventOfType<'instanceEnd'>) {
    const instance = this.getOrCreateInstance(event);
    const status = event.status === 'cancelled' ? 'stopped' : event.status;
    this.closeSpan(
      this.getInstanceSpan(instance),
      event.at,
      status,
      truncateToLine(event.error?.message ?? event.text ?? ''),
    );
    if (event.stopReason && !instance.stopReasons.includes(event.stopReason))
      instance.stopReasons.push(event.stopReason);
    if (!instance.parent && event.text !== undefined) this.text = event.text;
  }

  private addDelivery(event: RunEventOfType<'delivery'>) {
    const sender = this.instances.get(event.from);
    for (const participant of [this.instances.get(event.instance), sender]) {
      if (!participant) continue;
      participant.deliveries.push(this.ordinal);
      this.getInstanceSpan(participant).revision++;
    }
    if (sender && event.kind === 'result' && event.idle) sender.resultUnawaited = true;
  }

  private startStep(event: RunEventOfType<'stepStart'>) {
    const instance = this.getOrCreateInstance(event);
    const parentStep = event.parent === undefined ? undefined : this.steps.get(event.parent);
    const span = this.openSpan(
      event.kind,
      event.name,
      event.at,
      instance,
      parentStep ?? this.getInstanceSpan(instance),
    );
    this.steps.set(event.step, span);
    span.input = previewInput(event);
    if (event.kind === 'model') {
      span.model = { request: event.request, usage: undefined, firstTokenAt: undefined, streamed: undefined };
      instance.lastModelCall = span;
      instance.modelCalls++;
      this.totals.modelCalls++;
    } else if (event.kind === 'tool') {
      span.fingerprint = computeFingerprint(event.input);
      instance.toolCalls++;
      this.totals.toolCalls++;
    } else if (event.kind === 'wait') span.status = 'waiting';
    else if (INPUT_REQUEST_KINDS.has(event.kind)) span.status = 'blocked';
    this.updateWaitCounts(span, 1);
  }

  private appendDelta({ step, channel, text, at: time }: RunEventOfType<'delta'>) {
    const span = this.steps.get(step);
    if (!span?.model || !isSpanOpen(span)) return;
    span.model.firstTokenAt ??= time;
    span.model.streamed ??= { text: '', reasoning: '', tail: '' };
    const { streamed } = span.model;
    const isFirstTextChunk = channel === 'text' && streamed.text === '';
    streamed[channel] += text;
    streamed.tail = ((isFirstTextChunk ? '' : streamed.tail) + text).slice(-STREAMED_TAIL_LENGTH);
    span.revision++;
    this.getInstanceSpan(span.instance).revision++;
  }

  private addChange({ step, what, value }: RunEventOfType<'change'>) {
    const span = this.steps.get(step);
    if (!span) return;
    if (what === 'input') span.input = previewInput({ kind: span.kind, input: value });
    span.changes = [...(span.changes ?? []), this.ordinal];
    span.revision++;
  }

  private addDifference(event: RunEventOfType<'difference'>) {
    const span = this.steps.get(event.step ?? '') ?? this.getInstanceSpan(this.getOrCreateInstance(event));
    this.differences.push({ text: event.text, span, ordinal: this.ordinal });
    span.revision++;
  }

  private endStep(event: RunEventOfType<'stepEnd'>) {
    const span = this.steps.get(event.step);
    if (!span || !isSpanOpen(span)) return;
    this.updateWaitCounts(span, -1);
    const status = event.status === 'ok' ? 'completed' : event.status === 'error' ? 'failed' : 'stopped';
    const preview = event.answer
      ? previewAnswer(event.answer)
      : previewResult(span.kind, event.output) || getStreamedTail(span);
    this.closeSpan(span, event.at, status, event.error ? truncateToLine(event.error.message) : preview);
    span.served = event.served;
    if (!span.model) return;
    if (event.answer) span.model.streamed = undefined;
    span.model.usage = event.usage;
    span.instance.inputTokens += event.usage?.input ?? 0;
    span.instance.outputTokens += event.usage?.output ?? 0;
    if (event.served === 'recording')
      this.recordedTokens += (event.usage?.input ?? 0) + (event.usage?.output ?? 0);
    this.addSpanCost(span);
  }

  private closeSpan(span: TraceSpan, time: number, status: TraceSpan['status'], result: string) {
    span.endTime = time;
    span.status = status;
    span.result = result;
    span.endOrdinal = this.ordinal;
    span.revision++;
    // A failure that propagates from the last child is not counted again.
    if (status !== 'failed' || span.children?.at(-1)?.status === 'failed') return;
    span.instance.errors++;
    this.totals.errors++;
    for (let ancestor: TraceSpan | undefined = span; ancestor; ancestor = ancestor.parent) ancestor.errors++;
  }

  private addSpanCost(span: TraceSpan) {
    const callTotals = calculateCallTotals(
      span.name,
      { usage: span.model?.usage, served: span.served },
      this.prices,
    );
    if (!callTotals) return;
    addCostTotals(this.totals, callTotals);
    for (let ancestor: TraceSpan | undefined = span; ancestor; ancestor = ancestor.parent) {
      addCostTotals(ancestor, callTotals);
      ancestor.revision++;
    }
  }

  private updateWaitCounts(span: TraceSpan, change: 1 | -1) {
    if (span.status === 'waiting') span.instance.openWaits += change;
    if (span.status === 'blocked') span.instance.openInputRequests += change;
    this.refreshStatus(span.instance);
  }

  private refreshStatus(instance: Instance) {
    const agent = this.getInstanceSpan(instance);
    agent.revision++;
    if (!isSpanOpen(agent)) return;
    agent.status =
      instance.openInputRequests > 0 ? 'blocked' : instance.openWaits > 0 ? 'waiting' : 'running';
  }

  private closeOpenSpans(status: 'stopped' | 'unfinished') {
    for (const span of this.spans) {
      if (!isSpanOpen(span)) continue;
      Object.assign(span, {
        endTime: this.latestTime,
        status,
        result: getStreamedTail(span),
        revision: span.revision + 1,
      });
    }
  }
}
