/** Exports a run as spans in the GenAI conventions, in the format that the SDK's workers send. */

import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import type { RunError, RunEvent, RunEventOfType } from '../trace/events';
import { computeFingerprint } from '../trace/previews';
import { getParentInstancePath } from '../trace/span';
import { toRuntimeStopReason } from '../trace/stop-reasons';
import { ATTRIBUTE, type ExportedInstance, type ExportedStep, RUNTIME_TOOLS } from './conventions';
import { toNonEmptyString, writeMessage, writeTools } from './messages';
import { type JsonSpan, type SpanData, writeSpan } from './write-span';

interface TurnRecord {
  id: string;
  start: RunEventOfType<'turn'>;
  end?: RunEventOfType<'instanceEnd'>;
}
interface InstanceRecord {
  start: RunEventOfType<'instanceStart'>;
  /** The parent span of its turns. */
  parentSpanId: string | undefined;
  turns: TurnRecord[];
}
interface StepRecord {
  id: string;
  parentSpanId: string | undefined;
  start: RunEventOfType<'stepStart'>;
  firstChunkAt?: number;
  end?: RunEventOfType<'stepEnd'>;
}

const OPERATIONS: Partial<Record<ExportedStep['kind'], string>> = {
  model: 'chat',
  hook: 'execute_hook',
  approval: 'approval',
  signIn: 'sign_in',
};

const formatHex = (value: number) => (value >>> 0).toString(16).padStart(8, '0');
const toAttributeValue = (value: Json | undefined) =>
  typeof value === 'string' ? value : stringifyJson(value);
const getEnding = (end: { status: string } | undefined) =>
  end ? (end.status === 'cancelled' ? 'cancelled' : undefined) : 'open';
const getError = (end: { status: string; error?: RunError } | undefined) =>
  end?.status === 'failed' || end?.status === 'error' ? (end.error ?? { message: '' }) : undefined;
const serializeTextMessage = (role: 'user' | 'assistant', text: string | undefined, finishReason?: string) =>
  text ? `[${writeMessage({ role, parts: [{ type: 'text', text }] }, finishReason)}]` : undefined;

/** Converts the unabridged events of a run to spans. The ids are deterministic. */
export class RunExporter {
  /** A fallback for a corrupt file without a `run` event. */
  private traceId = '1'.repeat(32);
  private startedAt = 0;
  private latestTime = 0;
  private status = 'unfinished';
  private spanCount = 0;
  private readonly instances = new Map<string, InstanceRecord>();
  private readonly steps = new Map<string, StepRecord>();
  /** Cached as JSON text, since each is repeated in every request that contains it. */
  private readonly contents = new Map<string, string>();
  private readonly requests = new Map<string, string[]>();

  add(event: RunEvent) {
    this.latestTime = Math.max(this.latestTime, event.at);
    switch (event.type) {
      case 'run':
        this.traceId = [0, 1, 2, 3]
          .map((salt) => formatHex(computeFingerprint([salt, event.id, event.startedAt])))
          .join('');
        this.startedAt = event.startedAt;
        break;
      case 'instanceStart': {
        const parentSpanId =
          this.steps.get(event.step ?? '')?.id ??
          (event.parent && this.getOrCreateTurn(event.parent, event.at).id);
        this.instances.set(event.instance, { start: event, parentSpanId, turns: [] });
        break;
      }
      case 'turn': {
        const { turns } = this.getOrCreateInstance(event.instance, event.at);
        const current = turns.at(-1);
        if (!current || current.end) turns.push({ id: this.createSpanId(), start: event });
        else current.start = { ...current.start, text: current.start.text || event.text };
        break;
      }
      case 'instanceEnd':
        this.getOrCreateTurn(event.instance, event.at).end = event;
        break;
      case 'content':
        this.contents.set(
          event.id,
          event.message ? writeMessage(event.message) : writeTools(event.tools ?? []),
        );
        break;
      case 'stepStart': {
        const parentSpanId =
          this.steps.get(event.parent ?? '')?.id ?? this.getOrCreateTurn(event.instance, event.at).id;
        this.steps.set(event.step, { id: this.createSpanId(), parentSpanId, start: event });
        break;
      }
      case 'delta':
      case 'stepEnd': {
        const step = this.steps.get(event.step);
        if (step && event.type === 'delta') step.firstChunkAt ??= event.at;
        else if (step && event.type === 'stepEnd') step.end = event;
        break;
      }
      case 'runEnd':
        this.status = event.status;
        break;
    }
  }

  /** Yields spans lazily, since each model call repeats the whole conversation. */
  *generateSpans(): Generator<JsonSpan> {
    for (const [path, instance] of this.instances) {
      this.getOrCreateTurn(path, instance.start.at);
      for (const turn of instance.turns) yield this.serializeSpan(path, this.createAgentSpan(instance, turn));
    }
    for (const step of this.steps.values())
      yield this.serializeSpan(step.start.instance, this.createStepSpan(step));
  }

  /** Span ids must differ between runs too: Phoenix drops one that it has seen in any trace. */
  private createSpanId() {
    return this.traceId.slice(-8) + formatHex(++this.spanCount);
  }

  /** Creates a missing instance, so that it is exported even if its `instanceStart` line is corrupt. */
  private getOrCreateInstance(path: string, at: number): InstanceRecord {
    const existing = this.instances.get(path);
    if (existing) return existing;
    const parent = this.instances.has(getParentInstancePath(path)) ? getParentInstancePath(path) : undefined;
    this.add({ type: 'instanceStart', at, instance: path, parent, node: null, settings: {} });
    return this.getOrCreateInstance(path, at);
  }

  private getOrCreateTurn(instance: string, at: number): TurnRecord {
    const { turns } = this.getOrCreateInstance(instance, at);
    const turn = turns.at(-1) ?? { id: this.createSpanId(), start: { type: 'turn', at, instance, text: '' } };
    if (turns.length === 0) turns.push(turn);
    return turn;
  }

  private serializeSpan(path: string, spanData: SpanData) {
    const { parent, settings } = this.getOrCreateInstance(path, 0).start;
    const provider = toNonEmptyString(settings.provider) ?? 'mistral';
    return writeSpan(this.traceId, this.startedAt, {
      ...spanData,
      attributes: {
        ...spanData.attributes,
        [ATTRIBUTE.provider]: provider === 'mistral' ? 'mistral_ai' : provider,
        [ATTRIBUTE.conversation]: this.traceId + path,
        [ATTRIBUTE.parentConversation]: parent && this.traceId + parent,
      },
    });
  }

  private createAgentSpan({ start, parentSpanId, turns }: InstanceRecord, turn: TurnRecord): SpanData {
    const { instance: path, node, config, context, settings } = start;
    const isFirst = turn === turns[0];
    const name = config ?? path.slice(path.lastIndexOf('/') + 1);
    const finishReason = toRuntimeStopReason(turn.end?.stopReason);
    return {
      id: turn.id,
      parentSpanId,
      name: `invoke_agent ${name}`,
      start: isFirst ? start.at : turn.start.at,
      end: turn.end?.at ?? this.latestTime,
      error: getError(turn.end),
      attributes: {
        [ATTRIBUTE.operation]: 'invoke_agent',
        [ATTRIBUTE.agentName]: name,
        [ATTRIBUTE.input]: serializeTextMessage('user', (isFirst && start.task) || turn.start.text),
        [ATTRIBUTE.output]: serializeTextMessage('assistant', turn.end?.text, finishReason ?? 'stop'),
        [ATTRIBUTE.finishReasons]: finishReason && [finishReason],
        [ATTRIBUTE.instance]: stringifyJson({
          path,
          node,
          config,
          context,
          settings,
        } satisfies ExportedInstance),
        [ATTRIBUTE.ending]: getEnding(turn.end),
        [ATTRIBUTE.runStatus]: start.parent ? undefined : this.status,
      },
    };
  }

  private createStepSpan(step: StepRecord): SpanData {
    const { id, parentSpanId, start, end } = step;
    const { kind, name, origin, readOnly } = start;
    const operation = OPERATIONS[kind] ?? 'execute_tool';
    const target = RUNTIME_TOOLS[kind] ?? name;
    const isTool = operation === 'execute_tool';
    const callAttributes = {
      [ATTRIBUTE.toolName]: isTool ? target : undefined,
      [ATTRIBUTE.toolType]: isTool
        ? kind === 'tool' || kind === 'clientTool'
          ? 'function'
          : 'extension'
        : undefined,
      [ATTRIBUTE.callId]: start.callId,
      [ATTRIBUTE.arguments]: toAttributeValue(start.input),
      [ATTRIBUTE.result]: toAttributeValue(end?.output),
    };
    return {
      id,
      parentSpanId,
      name: `${operation} ${target}`,
      isClient: kind === 'model',
      start: start.at,
      end: end?.at ?? this.latestTime,
      error: getError(end),
      attributes: {
        [ATTRIBUTE.operation]: operation,
        ...(kind === 'model' ? this.getModelAttributes(step) : callAttributes),
        [ATTRIBUTE.step]: stringifyJson({ kind, name, origin, readOnly } satisfies ExportedStep),
        [ATTRIBUTE.ending]: getEnding(end),
      },
    };
  }

  private getModelAttributes({ start, end, firstChunkAt }: StepRecord): SpanData['attributes'] {
    const { prefix, messages = [], tools, purpose } = start.request ?? {};
    const ids = [
      ...(prefix ? (this.requests.get(prefix.step) ?? []).slice(0, prefix.count) : []),
      ...messages,
    ];
    this.requests.set(start.step, ids);
    const requestMessages = ids.flatMap((id) => this.contents.get(id) ?? []);
    const answer =
      end?.answer && writeMessage({ role: 'assistant', parts: end.answer }, end.finishReason ?? 'stop');
    return {
      [ATTRIBUTE.requestModel]: start.name,
      [ATTRIBUTE.purpose]: purpose,
      [ATTRIBUTE.input]: requestMessages.length > 0 ? `[${requestMessages.join(',')}]` : undefined,
      [ATTRIBUTE.tools]: tools && this.contents.get(tools),
      [ATTRIBUTE.output]: answer && `[${answer}]`,
      [ATTRIBUTE.finishReasons]: end?.finishReason && [end.finishReason],
      [ATTRIBUTE.firstChunk]: firstChunkAt === undefined ? undefined : (firstChunkAt - start.at) / 1000,
      [ATTRIBUTE.inputTokens]: end?.usage?.input,
      [ATTRIBUTE.outputTokens]: end?.usage?.output,
      [ATTRIBUTE.cachedTokens]: end?.usage?.cached || undefined,
    };
  }
}
