import { truncateToLine } from '../common/truncate-to-line';
import type { RunEventOfType, RunMode } from './events';
import { isSpanOpen, type SpanKind, type SpanStatus, type TraceSpan } from './span';
import type { RunStatus } from './view/trace-frame';

export const MODE_NAMES: Record<RunMode, string> = {
  live: 'Run',
  rehearsal: 'Rehearsal',
  replay: 'Replay',
  imported: 'Imported run',
};

/** Returns a label such as `Rehearsal` or `Re-run`, or an empty string for a normal live run. */
export function formatRunBadge({ mode, origin, only }: Partial<RunEventOfType<'run'>> = {}) {
  const kind = mode && mode !== 'live' ? MODE_NAMES[mode] : origin && 'Re-run';
  return [kind, only && 'Alone'].filter(Boolean).join(' · ');
}

export const KIND_NAMES: Record<SpanKind, string> = {
  agent: 'Agent',
  turn: 'New turn',
  model: 'Model call',
  program: 'Program',
  tool: 'Tool call',
  hook: 'Hook',
  spawn: 'Spawn',
  wait: 'Wait',
  message: 'Message',
  builtin: 'Built-in',
  approval: 'Approval',
  signIn: 'Sign-in',
  clientTool: 'Client tool',
};

export const STATUS_NAMES: Record<SpanStatus, string> = {
  running: 'running',
  waiting: 'waiting',
  blocked: 'needs you',
  completed: 'completed',
  failed: 'failed',
  stopped: 'stopped',
  unfinished: 'unfinished',
};

const TITLE_VERBS: Partial<Record<SpanKind, string>> = {
  spawn: 'start',
  approval: 'approve',
  signIn: 'sign in to',
};

/** Prefixes the name with a verb if the span is named after its target, as in `approve TOOL`. */
export const formatSpanTitle = ({ kind, name }: TraceSpan) =>
  TITLE_VERBS[kind] ? `${TITLE_VERBS[kind]} ${name}` : name;

/** Returns the end of the response that is being streamed, for a model call or its agent. */
export function getStreamingText(span: TraceSpan) {
  const call = span.kind === 'agent' ? span.instance.lastModelCall : span;
  const streamed = call && isSpanOpen(call) ? call.model?.streamed : undefined;
  return streamed && truncateToLine(streamed.tail);
}

/** `icon` is a codicon's name. */
export const RUN_STATUS_DISPLAY: Record<RunStatus, { label: string; icon: string; spins?: boolean }> = {
  starting: { label: 'Starting', icon: 'loading', spins: true },
  running: { label: 'Running', icon: 'loading', spins: true },
  paused: { label: 'Paused', icon: 'debug-pause' },
  idle: { label: 'Your turn', icon: 'comment' },
  completed: { label: 'Completed', icon: 'pass' },
  failed: { label: 'Failed', icon: 'error' },
  stopped: { label: 'Stopped', icon: 'stop-circle' },
  unfinished: { label: 'Unfinished', icon: 'warning' },
};
