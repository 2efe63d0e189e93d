/**
 * The messages between Agent Tree and the tap, one JSON line each. tap/agent_tree_tap/link.py is the other
 * end.
 */

import * as z from 'zod';
import { parseJson } from '../common/exact-json';
import { jsonSchema, runErrorSchema, runEventSchema, type StepKind, sourceLineSchema } from '../trace/events';
import { SECRET_SOURCES } from '../trace/masking/secret-store';
import type { RunTarget } from './api';

const defineMessage = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const id = z.number();
const names = z.array(z.string());

const tapReportSchema = z.discriminatedUnion('type', [
  defineMessage('hello', {
    versions: z.object({ python: z.string(), sdk: z.string().optional(), runtime: z.string().optional() }),
  }),
  // Each of these waits for a reply with its id.
  defineMessage('before', { id, step: z.string() }),
  defineMessage('after', { id, step: z.string(), end: runEventSchema }),
  defineMessage('recall', {
    id,
    instance: z.string().optional(),
    source: z.enum(['mcp', 'connectors', 'files', 'models']),
    key: z.string(),
  }),
  defineMessage('arrival', {
    id,
    instance: z.string(),
    from: z.string().optional(),
    kind: z.enum(['user', 'task', 'message', 'result', 'interrupt']),
  }),
  defineMessage('sessionInputs', { id, schemas: z.record(z.string(), jsonSchema) }),
  defineMessage('nextTurn', { id }),
  /**
   * Variables that the program has loaded. It waits for the reply, so that secrets are masked before it can
   * print them.
   */
  defineMessage('variables', {
    id,
    source: z.enum(SECRET_SOURCES),
    variables: z.record(z.string(), z.string()),
  }),
  /** The guard blocked `operation`. `isExiting` is true once the program's main thread has returned. */
  defineMessage('sideEffect', {
    id,
    operation: z.string(),
    source: sourceLineSchema.optional(),
    isExiting: z.boolean(),
  }),
  /**
   * A warm process's reply to `offer`. `fits`: it can execute the run. `stale`: it can execute no run any
   * more.
   */
  defineMessage('fit', { fits: z.boolean(), stale: z.boolean() }),
  /** UUIDs that the process generated. Sent before the first message that contains them. */
  defineMessage('freshIds', { ids: names }),
  /** The run writes this file of the project. */
  defineMessage('fileWritten', { path: z.string() }),
  /** With a recording, sent at a fixed interval while an event loop of the runtime is responsive. */
  defineMessage('heartbeat', {}),
  /** These non-daemon threads keep the process alive after its main code has returned. */
  defineMessage('blockingThreads', { names }),
  defineMessage('pythonDebugger', { port: z.number() }),
  /** The runtime lacks `names`, and the run continues without `feature`. */
  defineMessage('lacking', { feature: z.string(), names }),
  /** Replaces a message that exceeds this size. */
  defineMessage('tooLarge', { megabytes: z.number() }),
  // The process ends after any of these.
  defineMessage('refused', { feature: z.string(), names }),
  defineMessage('invalidCommand', { reason: z.string() }),
  defineMessage('redirected', { by: z.string() }),
  defineMessage('noAgent', { choices: names }),
  defineMessage('raised', { error: runErrorSchema, importingSdk: z.boolean() }),
]);
export type TapReport = z.infer<typeof tapReportSchema>;
export type ReportOf<Type extends TapReport['type']> = Extract<TapReport, { type: Type }>;

/** Events carry a time, and reports do not. */
export function parseTapLine(line: string) {
  const value: unknown = parseJson(line);
  return Object.hasOwn(Object(value), 'at') ? runEventSchema.parse(value) : tapReportSchema.parse(value);
}

/** tap/agent_tree_tap/commands.py validates these. */
export type TapCommand =
  | {
      type: 'launch';
      root: string;
      target: RunTarget;
      startedAt: number;
      /** No step is executed without a `live` decision, and agents start without side effects. */
      dryRun: boolean;
      allowSideEffects?: boolean;
      /** Each approval of the user's own program says whether the program has a handler for it. */
      answersApprovals: boolean;
      /** Matches the variables that contain a dummy key in a dry run. */
      providerKeyPattern: string;
      /** The run has a recording, so every incoming message is passed to the responders. */
      replaying: boolean;
      /** A spawn will be given a recorded conversation for its child. */
      forking: boolean;
      pythonDebugger?: { path?: string };
      /** A pattern for the variables that redirect the key, and the addresses that may have it. */
      storedKey?: { variables: string; addresses: string[] };
    }
  | { type: 'offer'; file: string; root: string }
  | { type: 'holds'; before: StepKind[]; after: StepKind[] }
  | ({ type: 'reply'; id: number } & Record<string, unknown>)
  | { type: 'nextCommit'; instance: string; clock: number; seed: number }
  | { type: 'pause' | 'resume' | 'stopTime' | 'startTime' | 'stop' };
