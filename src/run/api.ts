import type * as z from 'zod';
import type { Json } from '../common/exact-json';
import type {
  IsolationOptions,
  Message,
  RunEvent,
  RunEventOfType,
  TestOptions,
  toolModeSchema,
} from '../trace/events';
import type { ProcessPool } from './process-pool';
import type { Recording } from './replay/recording';
import type { Responder, StepResult } from './responder';

/** Files are absolute paths. */
export type RunTarget =
  | {
      kind: 'agent';
      file: string;
      /** A variable or a builder without arguments. By default `agent`, or else the file's only root. */
      variable?: string;
      message: string;
      /** Further turns. */
      laterMessages?: string[];
      /** The messages come from a recording, and their masks are refilled once the program has loaded its secrets. */
      hasMaskedMessages?: boolean;
      sessionInputs?: Record<string, Json>;
      /** As `hasMaskedMessages`, for `sessionInputs`. */
      hasMaskedInputs?: boolean;
      /** Wait for `send` or `finish` after each turn. Otherwise the run ends with its first turn. */
      keepOpen?: boolean;
    }
  | { kind: 'script'; file: string; args: string[] }
  | { kind: 'module'; module: string; args: string[] };

export type ToolMode = z.infer<typeof toolModeSchema> & {
  /** The stub's value comes from a recording, and its masks are refilled when the tool is called. */
  isMasked?: boolean;
};

export const REHEARSAL_MESSAGE = 'This is a rehearsal.';
export const DEFAULT_BUDGET = { tokens: 2_000_000, usd: 5 };

export interface Budget {
  tokens: number;
  usd: number;
  /** The price of one model call, or undefined when it is unknown. */
  estimateCost(model: string, usage: NonNullable<RunEventOfType<'stepEnd'>['usage']>): number | undefined;
  onExceeded: 'ask' | 'stop' | 'warn';
}

/**
 * Replayed calls have no side effects. `earlier`: a live call follows replayed calls. `later`: a recorded
 * result follows a live call and may be stale.
 */
export interface StaleResultPrompt {
  about: 'earlier' | 'later';
  text: string;
  calls: string[];
}

/**
 * `again` executes the recorded calls, `full` restarts with every call live, and `ignore` keeps the recorded
 * results.
 */
export const STALE_CHOICES = ['again', 'full', 'ignore'] as const;
export type StaleChoice = (typeof STALE_CHOICES)[number];

export interface ReplayOptions {
  recording: Recording;
  /**
   * The recorded step at which the run goes live. With `result`, that step returns `result` and later steps
   * are live.
   */
  from?: { step: string; result?: StepResult };
  /** The run is paused until this resolves. Resolving with undefined stops the run. */
  onStale?(inputRequest: StaleResultPrompt): Promise<StaleChoice | undefined>;
}

/** The instance whose task a subagent repeats. An imported run has no `recording` to replay calls from. */
export interface TaskSource {
  recording?: Recording;
  instance: string;
}

/** `conversation` is what the subagent's parent had forked into it in a recording. */
export type IsolatedRunRequest = IsolationOptions & { conversation?: Message[]; taskSource?: TaskSource };

export interface RunRequest {
  python: string;
  /** The complete environment of the process. */
  env: Record<string, string | undefined>;
  /** Values to mask, each with the name of its variable. */
  secrets: { name: string; value: string }[];
  /**
   * The key in `env` comes from the editor's storage, so the run fails if user code redirects requests to
   * another host.
   */
  keyIsStored?: boolean;
  /** Lets the user's own program read this process's standard input. */
  inheritStdin?: boolean;
  /** Makes the process wait for a debugpy client. `path` is the directory to import debugpy from. */
  pythonDebugger?: { path?: string; onListening(port: number): void };
  projectRoot: string;
  /** The directory that contains the bundles and `tap/`. */
  distDirectory: string;
  target: RunTarget;
  /**
   * `replay` is a dry run that stops at the first difference. `live` with the `replay` option goes live where
   * it differs.
   */
  mode: 'live' | 'rehearsal' | 'replay';
  replay?: ReplayOptions;
  /** In a rehearsal or replay, lets the user's code open connections, start processes and write files. */
  allowSideEffects?: boolean;
  /** Also asks about the approvals of the user's own program, where it has no handler for them. */
  answersApprovals?: boolean;
  /** Run one subagent. The target's message is its task. */
  only?: IsolatedRunRequest;
  /** Applies to a replay, and is kept in the run file. */
  test?: TestOptions;
  /** Where the run file is written. */
  recordTo: string;
  /** By the name that the trace shows: `weigh`, `github.search`, `file_system.bash`. A tool that is not named is real. */
  tools?: Record<string, ToolMode>;
  /** Names in `tools` that this run need not have. Any other name that matches no tool stops the run. */
  optionalTools?: string[];
  budget?: Budget;
  /** Fails the run this long after its start, by the wall clock. */
  timeoutSeconds?: number;
  /** Supplies a warm process for this run, and starts another for the next run. */
  processPool?: ProcessPool;
  /** Notices to emit at the start of the run. */
  notices?: string[];
  /** Called before the built-in responders, in this order. */
  responders?: Responder[];
}

/** A pending request for user input, with secrets masked. `step` is the id of the step that waits for it. */
export type InputRequest = { id: string } & (
  | { kind: 'approval'; instance: string; step: string; tool: string; input: Json }
  | { kind: 'signIn'; instance: string; step: string; connector: string; url?: string }
  | { kind: 'clientTool'; instance: string; step: string; tool: string; input: Json }
  | { kind: 'budget'; text: string }
);

/**
 * `once` approves, confirms a sign-in, or grants the budget once more. `always` approves the tool, or removes
 * the budget, for the rest of the run. `deny` rejects, and stops a run that is over its budget. A client tool
 * takes `value`.
 */
export type InputResponse = { decision: 'once' | 'always' | 'deny' } | { value: Json };

/** `idle` is a run that is kept open, between turns. */
export type RunState = 'starting' | 'running' | 'paused' | 'idle' | 'ended';

export interface Run {
  readonly id: string;
  readonly state: RunState;
  readonly inputRequests: readonly InputRequest[];
  /** Says what the run is waiting for, once it has made no progress for some seconds. */
  readonly stallMessage: string | undefined;
  /** Resolves after the run file is closed and the process has exited. Never rejects: see `failure`. */
  readonly ended: Promise<RunEventOfType<'runEnd'>>;
  /**
   * Reports masked events in batches, after they are written to the run file. Returns the unsubscribe
   * function.
   */
  onEvents(listener: (events: readonly RunEvent[]) => void): () => void;
  /** Called when `state`, `inputRequests` or `stallMessage` changes. */
  onChange(listener: () => void): () => void;
  answer(inputRequest: string, answer: InputResponse): void;
  /** Queues `message` for the root, to be sent after the current turn. */
  send(message: string): void;
  /** Ends a run that is kept open, once its turns are done. */
  finish(): void;
  pause(): void;
  resume(): void;
  /** Ends the process and everything that it started. */
  stop(): void;
}
