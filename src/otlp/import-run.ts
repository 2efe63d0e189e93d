/** Converts spans to run events. The result does not depend on the order of the spans. */
import { joinPath } from '../python/files';
import type { RunEvent, RunEventOfType } from '../trace/events';
import type { Tree } from '../tree/model';
import { listToolNames } from '../tree/tool-names';
import { assembleAgents } from './assemble';
import type { Operation } from './operation';
import { type ResolvedAgent, resolveAgents } from './resolve-agents';
import type { SpanSet } from './span-set';
import { Timeline } from './timeline';

export interface ImportedRun {
  events: RunEvent[];
  /** The tree in the current source that matches the agents. */
  tree: Tree | undefined;
}

export interface ImportOptions {
  /** The origin of the spans, displayed after "Imported from". */
  source: string;
  trees?: readonly Tree[];
}

const NO_CONTENT_NOTICE =
  'Prompts, answers and arguments were not recorded. A worker records them when AGENTS_SDK_STUDIO_TRACING_INCLUDE_CONTENT is true.';
const MAX_LISTED_NAMES = 5;

function getImportNotices(
  operations: readonly Operation[],
  source: string,
  missingNames: readonly string[],
): string[] {
  const steps = operations.filter((operation) => operation.type === 'step');
  const hasContent = steps.some((step) => step.messages?.length || step.answer || step.input !== undefined);
  const listedNames =
    missingNames.length > MAX_LISTED_NAMES
      ? [...missingNames.slice(0, MAX_LISTED_NAMES), `${missingNames.length - MAX_LISTED_NAMES} more`]
      : missingNames;
  return [
    steps.length > 0 && !hasContent ? NO_CONTENT_NOTICE : '',
    missingNames.length > 0
      ? `The current tree has no node for ${new Intl.ListFormat('en').format(listedNames)}.`
      : '',
    `Imported from ${source}. Imported runs cannot be replayed.`,
  ].filter(Boolean);
}

/** A run has ended when the last turn of each root has, unless an exported `runStatus` says otherwise. */
function createRunEnd(
  roots: readonly ResolvedAgent[],
  events: readonly RunEvent[],
  at: number,
): RunEventOfType<'runEnd'> | undefined {
  const ends = new Map<string, RunEventOfType<'instanceEnd'> | undefined>(
    roots.map(({ path }) => [path, undefined]),
  );
  for (const event of events)
    if (event.type === 'instanceEnd' && ends.has(event.instance)) ends.set(event.instance, event);
  const lastTurns = [...ends.values()];
  const exportedStatus = roots[0]?.agent.turns[0]?.runStatus;
  if (exportedStatus === 'unfinished' || (!exportedStatus && lastTurns.includes(undefined))) return undefined;
  const error = lastTurns.find((turn) => turn?.error)?.error;
  const hasFailed = exportedStatus ? exportedStatus === 'failed' : error !== undefined;
  return {
    type: 'runEnd',
    at: Math.max(at, events.at(-1)?.at ?? 0),
    status: hasFailed ? 'failed' : exportedStatus === 'stopped' ? 'stopped' : 'completed',
    text: lastTurns.at(-1)?.text,
    failure: hasFailed && error ? { ...error, kind: 'agentFailed' } : undefined,
  };
}

/**
 * Namespaced Python tools and MCP tools have the same name format in spans, so only `tree` distinguishes
 * them.
 */
function markPythonTools(events: readonly RunEvent[], tree: Tree) {
  const toolNames = new Set(listToolNames(tree));
  for (const event of events) {
    if (event.type === 'stepStart' && event.kind === 'tool' && toolNames.has(event.name))
      event.origin ??= 'python';
  }
}

export function importRun(spans: SpanSet, { source, trees = [] }: ImportOptions): ImportedRun {
  if (!spans.isGenAi)
    throw new Error('The trace has no spans of agents, models or tools in the GenAI conventions.');
  const operations = [...spans.operations.values()];
  const { roots, tree, missingNames } = resolveAgents(assembleAgents(spans.operations), trees);
  const startedAt = Math.floor(roots[0]?.agent.start ?? 0);
  // The root span of a trace is sent last.
  const timeline = new Timeline(
    startedAt,
    operations.some(({ parent }) => parent === undefined),
  );
  for (const root of roots) timeline.addAgent(root);
  const events = timeline.getSortedEvents();
  if (tree) markPythonTools(events, tree);

  const firstAgent = roots[0]?.agent;
  const header: RunEvent = {
    type: 'run',
    at: 0,
    id: (firstAgent?.turns[0] ?? firstAgent?.steps[0]?.operation ?? operations[0])?.id.split('-')[0] ?? '',
    mode: 'imported',
    startedAt,
    program: tree && {
      root: tree.projectRoot,
      file: tree.ref.file.slice(joinPath(tree.projectRoot, '').length),
      variable: tree.ref.variable,
    },
    message: events.find((event) => event.type === 'turn')?.text || undefined,
  };
  const notices = getImportNotices(operations, source, missingNames).map(
    (text): RunEvent => ({ type: 'notice', at: 0, kind: 'info', text }),
  );
  const endTime = operations.reduce(
    (latestEnd, operation) => (operation.type === 'other' ? latestEnd : Math.max(latestEnd, operation.end)),
    0,
  );
  const end = createRunEnd(roots, events, timeline.toRelativeTime(endTime, 0));
  return { events: ([header] as RunEvent[]).concat(notices, events, end ?? []), tree };
}
