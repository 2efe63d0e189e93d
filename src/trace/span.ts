import * as z from 'zod';
import type { Json } from '../common/exact-json';
import { type ModelRequest, type RunEventOfType, stepKindSchema, type Usage } from './events';

/** `turn` is a message that resumes an instance. */
export const spanKindSchema = z.enum(['agent', 'turn', ...stepKindSchema.options]);
export type SpanKind = z.infer<typeof spanKindSchema>;

/**
 * `waiting` waits for other agents, `blocked` for the user. `unfinished` was open at the end of a truncated
 * run file.
 */
export const spanStatusSchema = z.enum([
  'running',
  'waiting',
  'blocked',
  'completed',
  'failed',
  'stopped',
  'unfinished',
]);
export type SpanStatus = z.infer<typeof spanStatusSchema>;

/** The index of an event in its run, not counting deltas. `EventStore` looks events up by it. */
export type EventOrdinal = number;

/** A row of the trace. It holds previews only, so that a run of any size fits in memory. */
export interface TraceSpan {
  /** The index in `RunIndex.spans`. */
  readonly id: number;
  readonly kind: SpanKind;
  readonly name: string;
  readonly parent: TraceSpan | undefined;
  /** The instance that runs the step. For an `agent` span, the agent itself. */
  readonly instance: Instance;
  children: TraceSpan[] | undefined;
  readonly startTime: number;
  endTime: number | undefined;
  status: SpanStatus;
  input: string;
  result: string;
  /** `tokens`, `cost`, `unpricedCalls` and `errors` include all descendants. */
  tokens: number;
  cost: number;
  unpricedCalls: number;
  errors: number;
  readonly startOrdinal: EventOrdinal;
  endOrdinal: EventOrdinal | undefined;
  changes: EventOrdinal[] | undefined;
  served: RunEventOfType<'stepEnd'>['served'];
  /** A hash of a tool call's arguments. */
  fingerprint: number;
  model: ModelCall | undefined;
  /** For a spawn, the agent that it started. */
  spawnedInstance: Instance | undefined;
  /** Incremented on every change to the span. */
  revision: number;
}

interface ModelCall {
  request: ModelRequest | undefined;
  usage: Usage | undefined;
  firstTokenAt: number | undefined;
  /** The streamed part of an incomplete response. */
  streamed: { text: string; reasoning: string; tail: string } | undefined;
}

/** One running agent. Its counts exclude its children. */
export interface Instance {
  readonly path: string;
  readonly parent: Instance | undefined;
  readonly node: string | null;
  readonly config: string | undefined;
  readonly settings: Record<string, Json>;
  /** For a root, the paths of all nodes below it. */
  readonly declaredNodes: readonly string[];
  /** The index of its span in `RunIndex.spans`. */
  readonly span: number;
  modelCalls: number;
  toolCalls: number;
  inputTokens: number;
  outputTokens: number;
  errors: number;
  firstTurn: EventOrdinal | undefined;
  openWaits: number;
  openInputRequests: number;
  lastModelCall: TraceSpan | undefined;
  /** The `delivery` events that it sent or received. */
  readonly deliveries: EventOrdinal[];
  /** The distinct stop reasons of its turns. */
  readonly stopReasons: string[];
  /** Its result arrived after its parent's turn had ended. */
  resultUnawaited: boolean;
}

export const isSpanOpen = (span: TraceSpan) => span.endTime === undefined;

export const getParentInstancePath = (instance: string) =>
  instance.slice(0, Math.max(0, instance.lastIndexOf('/')));

/** Returns the declared `name` of the agent, and as `alias` the instance name that its parent chose. */
export function getInstanceNames({ path, parent, config }: Pick<Instance, 'path' | 'parent' | 'config'>) {
  const instanceName = path.slice(path.lastIndexOf('/') + 1);
  if (!parent)
    return {
      name: config ?? instanceName,
      alias: config && instanceName !== 'root' ? instanceName.replace('root', '') : '',
    };
  return config === undefined
    ? { name: instanceName, alias: 'ad hoc' }
    : { name: config, alias: instanceName === config ? '' : instanceName };
}

export function formatInstanceLabel(instance: Instance) {
  const { name, alias } = getInstanceNames(instance);
  return alias ? `${name} (${alias})` : name;
}
