import * as z from 'zod';
import type { Json } from '../common/exact-json';

/** Output of `parseJson` is already JSON, so a large value is not traversed again. */
export const jsonSchema = z.custom<Json>((value) => value !== undefined);

const countSchema = z.number().int().nonnegative();
/** An absolute path with forward slashes, and a line that starts at 0. */
export const sourceLineSchema = z.object({ file: z.string(), line: countSchema });

export const runErrorSchema = z.object({
  message: z.string(),
  /** A Python exception's class, or the SDK's error code. */
  code: z.string().optional(),
  /** As Python prints it. */
  traceback: z.string().optional(),
  /** The innermost frame in the user's own code. */
  source: sourceLineSchema.optional(),
  /** For a turn that failed in a model call: the HTTP status that the model's API returned. */
  httpStatus: countSchema.optional(),
});
export type RunError = z.infer<typeof runErrorSchema>;

/** The cause of a failed run. `message` is a complete sentence for display. */
const runFailureSchema = runErrorSchema.extend({
  kind: z.enum([
    'noPython',
    'pythonTooOld',
    'noSdk',
    'sdkImport',
    'seamMissing',
    'sdkTooOld',
    'noKey',
    'keyRejected',
    'noAgent',
    'badRequest',
    'differs',
    'staleState',
    'runInFull',
    'secretMissing',
    'userException',
    'agentFailed',
    'budget',
    'crashed',
    'timeout',
    'deadlock',
  ]),
  /** For `seamMissing`, the missing runtime attributes. For `noAgent`, the candidate variables. */
  names: z.array(z.string()).optional(),
  /** For `sdkTooOld`, an import line that works on every release, if that alone fixes `source`. */
  replacement: z.string().optional(),
  /** For `differs`, the lines that changed, each after `-`, `+` or a space. */
  diff: z.string().optional(),
});
export type RunFailure = z.infer<typeof runFailureSchema>;

/** `input` includes `cached`. */
const usageSchema = z.object({ input: countSchema, output: countSchema, cached: countSchema });
export type Usage = z.infer<typeof usageSchema>;

export const messagePartSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('reasoning'), text: z.string() }),
  /** `arguments` is the text that the model wrote, which is not always valid JSON. */
  z.object({ type: z.literal('call'), id: z.string(), name: z.string(), arguments: z.string() }),
  /** An image, audio or a resource. */
  z.object({ type: z.literal('other'), value: jsonSchema }),
]);
export type MessagePart = z.infer<typeof messagePartSchema>;

export const messageSchema = z.object({
  role: z.enum(['system', 'user', 'assistant', 'tool']),
  parts: z.array(messagePartSchema),
  /** The call that a tool message answers. */
  callId: z.string().optional(),
});
export type Message = z.infer<typeof messageSchema>;

const toolDefinitionSchema = z.object({
  name: z.string(),
  description: z.string(),
  input: jsonSchema,
  output: jsonSchema.optional(),
  /** Set for a tool that programs call as `tools.GROUP.NAME`. Without it, the model calls it directly. */
  group: z.string().optional(),
});
export type ToolDefinition = z.infer<typeof toolDefinitionSchema>;

/** A model request, as ids of `content` events. */
const modelRequestSchema = z.object({
  /** The messages begin with the first `count` messages of that earlier step's request. */
  prefix: z.object({ step: z.string(), count: countSchema }).optional(),
  messages: z.array(z.string()),
  tools: z.string().optional(),
  model: z.string().optional(),
  purpose: z.enum(['agent', 'compaction']).optional(),
});
export type ModelRequest = z.infer<typeof modelRequestSchema>;

/**
 * Only `tool` counts as a tool call. `builtin` is an internal runtime operation, such as listing agents,
 * searching tools or sleeping. The last three wait for input from the user or the client application.
 */
export const stepKindSchema = z.enum([
  'model',
  'program',
  'tool',
  'hook',
  'spawn',
  'wait',
  'message',
  'builtin',
  'approval',
  'signIn',
  'clientTool',
]);
export type StepKind = z.infer<typeof stepKindSchema>;

/** The provider of a tool. */
export const toolOriginSchema = z.enum(['python', 'client', 'mcp', 'connector', 'sandbox', 'skill']);
export type ToolOrigin = z.infer<typeof toolOriginSchema>;

export const runModeSchema = z.enum(['live', 'rehearsal', 'replay', 'imported']);
export type RunMode = z.infer<typeof runModeSchema>;

/** The path to a subagent that runs in isolation: the name and declaration of each instance on it. */
const isolationSchema = z.object({
  route: z.array(z.object({ name: z.string(), config: z.string().optional() })).min(1),
  /** Overrides the subagent's model. */
  model: z.string().optional(),
});
export type IsolationOptions = z.infer<typeof isolationSchema>;

/** How a recording is checked. `ignore` holds regular expressions for text that may change. */
const testOptionsSchema = z.object({ ignore: z.array(z.string()), realTools: z.boolean() }).partial();
export type TestOptions = z.infer<typeof testOptionsSchema>;

export const toolModeSchema = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('real') }),
  z.object({ mode: z.literal('ask') }),
  z.object({ mode: z.literal('return'), value: jsonSchema.optional() }),
]);

/** Hashes by path from the project's root. */
const hashesSchema = z.record(z.string(), z.string());

/** The dependencies of a step's result. */
const dependenciesSchema = z.object({
  /** For each source file, the parts that a tool or hook can reach. Absent when they could not be determined. */
  code: hashesSchema.optional(),
  /** The data files that it read. */
  files: hashesSchema.optional(),
  /** The result is valid for this run only: the user entered it, or chose to keep a stale one. */
  provisional: z.enum(['typed', 'outdated']).optional(),
});
export type Dependencies = z.infer<typeof dependenciesSchema>;

const defineEvent = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  /** `at` is in milliseconds since the run started, excluding pauses. */
  z.object({ type: z.literal(type), at: z.number(), ...shape });

export const runEventSchema = z.discriminatedUnion('type', [
  /** Always first. */
  defineEvent('run', {
    id: z.string(),
    mode: runModeSchema,
    /** Milliseconds since 1970. */
    startedAt: z.number(),
    program: z
      .object({
        /** The project directory at recording time. */
        root: z.string(),
        /** Relative to `root`, with forward slashes. */
        file: z.string().optional(),
        variable: z.string().optional(),
        module: z.string().optional(),
        /** Present when the user's own program was run, not one of its agents. */
        args: z.array(z.string()).optional(),
      })
      .optional(),
    /** The first message. Every message is also a `turn`. */
    message: z.string().optional(),
    sessionInputs: z.record(z.string(), jsonSchema).optional(),
    interpreter: z.string().optional(),
    /** The tools that were stubbed or required approval. */
    tools: z.record(z.string(), toolModeSchema).optional(),
    only: isolationSchema.optional(),
    test: testOptionsSchema.optional(),
    /** The recording that a replay or re-run used, and the step at which live execution started. */
    origin: z.object({ id: z.string(), step: z.string().optional() }).optional(),
    /** The run replays a rehearsal, directly or through other replays, so its results are mock data. */
    replaysRehearsal: z.boolean().optional(),
    versions: z.object({ python: z.string(), sdk: z.string(), runtime: z.string() }).partial().optional(),
    /** Absent from runs of 0.1.1, whose integers beyond 2^53 are rounded. */
    exactIntegers: z.boolean().optional(),
  }),

  /** `instance` is a path such as `/root/c1`. Further roots of one program are `/root#2`, `/root#3`... */
  defineEvent('instanceStart', {
    instance: z.string(),
    parent: z.string().optional(),
    /** The spawn that started it. */
    step: z.string().optional(),
    /** The declaration's name. An ad-hoc child has none. */
    config: z.string().optional(),
    /**
     * The path of the declaring node. It is not under the parent's node if a sibling started the instance.
     */
    node: z.string().nullable(),
    task: z.string().optional(),
    context: z.enum(['fresh', 'forked']).optional(),
    /** As the SDK resolved them, under the SDK's field names: `model`, `tools`, `builtins.skills`... */
    settings: z.record(z.string(), jsonSchema),
    /** For a root: the paths of all nodes below it, and the Python tools of the whole tree. */
    declares: z
      .object({
        nodes: z.array(z.string()),
        tools: z.array(z.string()),
        /** The Python tools that the process has constructed, in this tree or not. */
        importedTools: z.array(z.string()).optional(),
        /** The namespaces of the tree's MCP servers, and `connector_` if it has connectors. */
        serverNamespaces: z.array(z.string()).optional(),
      })
      .optional(),
    /** For a root whose tree has a sandbox: the working directory in the sandbox. */
    sandbox: z.object({ folder: z.string().optional() }).optional(),
  }),
  /** Starts a turn of `instance`. Without `from`, the user sent `text`. */
  defineEvent('turn', { instance: z.string(), text: z.string(), from: z.string().optional() }),
  /** Ends a turn. A later `turn` event resumes the instance. */
  defineEvent('instanceEnd', {
    instance: z.string(),
    status: z.enum(['completed', 'failed', 'cancelled']),
    text: z.string().optional(),
    error: runErrorSchema.optional(),
    /** See stop-reasons.ts. */
    stopReason: z.string().optional(),
  }),
  /** `instance` received a task, message or result from another agent. */
  defineEvent('delivery', {
    instance: z.string(),
    from: z.string(),
    kind: z.enum(['task', 'message', 'result']),
    text: z.string(),
    /** The recipient's turn had already ended. */
    idle: z.boolean().optional(),
  }),

  /** Stored once, before the first request that names it. It has either `message` or `tools`. */
  defineEvent('content', {
    id: z.string(),
    message: messageSchema.optional(),
    tools: z.array(toolDefinitionSchema).optional(),
  }),

  defineEvent('stepStart', {
    step: z.string(),
    instance: z.string(),
    /** The enclosing step: the program of a call, or the tool call of an input request. */
    parent: z.string().optional(),
    kind: stepKindSchema,
    /** The model, the tool, the hook's point, or the spawned instance's name. */
    name: z.string(),
    /** Arguments. A program's are `{code}`, a spawn's `{name, config_name, message}`. */
    input: jsonSchema.optional(),
    request: modelRequestSchema.optional(),
    origin: toolOriginSchema.optional(),
    /** The SDK's id of the call, which is the same in a replay. */
    callId: z.string().optional(),
    /** For an approval under `--approve`: the user's own program answers it itself. */
    hasHandler: z.boolean().optional(),
    /** Where a Python tool is defined. */
    source: sourceLineSchema.optional(),
    /** The tool or hook is declared to have no side effect. */
    readOnly: z.boolean().optional(),
    /** As in `dependencies`, for the code that is loaded in this run. */
    code: hashesSchema.optional(),
  }),
  /** A chunk of a streamed model response. `stepEnd` repeats the complete response. */
  defineEvent('delta', { step: z.string(), channel: z.enum(['text', 'reasoning']), text: z.string() }),
  /** The step continues with `value` instead of `original`. `stepEnd` contains the changed result. */
  defineEvent('change', {
    step: z.string(),
    what: z.enum(['input', 'result']),
    original: jsonSchema,
    value: jsonSchema,
  }),
  defineEvent('stepEnd', {
    step: z.string(),
    status: z.enum(['ok', 'error', 'cancelled']),
    /** The result of any step but a model call. */
    output: jsonSchema.optional(),
    /** The result of a model call. */
    answer: z.array(messagePartSchema).optional(),
    finishReason: z.string().optional(),
    usage: usageSchema.optional(),
    error: runErrorSchema.optional(),
    /** `error` is an exception that the runtime did not convert to a result. */
    raised: z.boolean().optional(),
    /** The source of the result, if the step was not executed. */
    served: z.enum(['rehearsal', 'stub', 'recording', 'debugger']).optional(),
    /** For replay: the result in the runtime's format, if the fields above cannot reconstruct it. */
    raw: jsonSchema.optional(),
    dependencies: dependenciesSchema.optional(),
  }),

  /** For replay: `instance` consumed a step result, a delivery from another agent or a user message. */
  defineEvent('commit', {
    instance: z.string(),
    step: z.string().optional(),
    from: z.string().optional(),
    kind: z.enum(['user', 'task', 'message', 'result', 'interrupt']).optional(),
    /** Determine `Date.now()` and `Math.random()` in the programs that this commit starts. */
    clock: z.number(),
    seed: z.number(),
  }),
  /** For replay: the result of a discovery request that an agent made at startup. */
  defineEvent('listing', {
    /** Skills are written to the sandbox before their agent exists. */
    instance: z.string().optional(),
    source: z.enum(['mcp', 'connectors', 'files', 'models']),
    key: z.string(),
    raw: jsonSchema.optional(),
    error: runErrorSchema.optional(),
  }),

  /** The current run diverged from the recording. A replay stops; in a re-run, `instance` continues live. */
  defineEvent('difference', {
    instance: z.string(),
    node: z.string().nullable(),
    step: z.string().optional(),
    /** A sentence that says what differs. */
    text: z.string(),
    recorded: z.string(),
    now: z.string(),
  }),

  /** Output of the user's program. */
  defineEvent('output', { stream: z.enum(['stdout', 'stderr']), text: z.string() }),
  defineEvent('notice', {
    kind: z.enum(['leftOut', 'cannotStart', 'budget', 'info']),
    text: z.string(),
    node: z.string().optional(),
    instance: z.string().optional(),
    /** Later events of the run are missing. */
    cutShort: z.boolean().optional(),
    /** The notice reports a side effect that a rehearsal or replay blocked. */
    sideEffect: z.boolean().optional(),
  }),
  defineEvent('pause', { reason: z.enum(['user', 'budget', 'debugger']) }),
  defineEvent('resume', { pausedMs: z.number() }),
  /** Always last. A run file without it is unfinished. */
  defineEvent('runEnd', {
    status: z.enum(['completed', 'failed', 'stopped']),
    /** The root's last answer. */
    text: z.string().optional(),
    failure: runFailureSchema.optional(),
    /** How the user's own program exited. */
    exitCode: z.number().optional(),
    /** A blocked side effect ended the program after its last agent. */
    stoppedByGuard: z.boolean().optional(),
    /** For replay: the UUIDs that the process generated, as with `uuid4()`. Absent from older runs. */
    freshIds: z.array(z.string()).optional(),
    /** The project's files that the run wrote, which are no step's dependencies. */
    writtenFiles: z.array(z.string()).optional(),
    /** For a replay: how its tools and hooks compare with the recorded ones. */
    verification: z
      .object({
        /** Confirmed changes that affect replayed calls. */
        changes: z.array(z.object({ text: z.string(), source: sourceLineSchema.optional() })),
        unverified: z.array(z.string()),
        /** By recorded step, the new dependencies of changed calls that were executed with equal results. */
        accepted: z.record(z.string(), dependenciesSchema),
      })
      .optional(),
  }),
]);

export type RunEvent = z.infer<typeof runEventSchema>;
export type RunEventOfType<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
