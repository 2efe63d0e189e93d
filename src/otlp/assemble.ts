/**
 * Groups spans by agent. A span is sent when it ends, so children arrive before their parents, and a running
 * agent is identified only by the conversation id of its steps.
 */
import { RUN_LIMITS } from '../trace/limits';
import { isJsonObject } from '../trace/previews';
import { toNonEmptyString } from './messages';
import type { AgentOperation, Operation, StepOperation } from './operation';

export interface AssembledStep {
  operation: StepOperation;
  children: AssembledStep[];
}

export interface AssembledAgent {
  parent: AssembledAgent | undefined;
  children: AssembledAgent[];
  /** The spawn step that started it, once both spans have arrived. */
  spawn: StepOperation | undefined;
  turns: AgentOperation[];
  steps: AssembledStep[];
  /** The declaration name in its spans. An ad-hoc copy has the name of its parent. */
  name: string | undefined;
  start: number;
}

type GenAiOperation = AgentOperation | StepOperation;

const MAX_DEPTH = RUN_LIMITS.stepDepth;

/** Returns a memoized function that finds the nearest agent or step ancestor of an operation. */
function createAncestorFinder(operations: ReadonlyMap<string, Operation>) {
  const ancestorCache = new Map<Operation, GenAiOperation | undefined>();
  return (from: GenAiOperation): GenAiOperation | undefined => {
    const visited: Operation[] = [];
    let ancestor = from.parent ? operations.get(from.parent) : undefined;
    while (ancestor?.type === 'other' && !ancestorCache.has(ancestor)) {
      ancestorCache.set(ancestor, undefined);
      visited.push(ancestor);
      ancestor = ancestor.parent ? operations.get(ancestor.parent) : undefined;
    }
    const nearest = ancestor?.type === 'other' ? ancestorCache.get(ancestor) : ancestor;
    for (const other of visited) ancestorCache.set(other, nearest);
    return nearest;
  };
}

function throwDepthError(): never {
  throw new Error(`The spans are nested more than ${MAX_DEPTH} deep, or are their own ancestors.`);
}

/** Returns false, without a change, if the link would create a cycle. Conversation ids can imply one. */
function attachChild(parent: AssembledAgent, child: AssembledAgent): boolean {
  let depth = 0;
  for (let ancestor: AssembledAgent | undefined = parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor === child) return false;
    if (++depth > MAX_DEPTH) throwDepthError();
  }
  child.parent = parent;
  return true;
}

/** Returns the root agents with their descendants, ordered by start time. */
export function assembleAgents(operations: ReadonlyMap<string, Operation>): AssembledAgent[] {
  const genAiOperations = [...operations.values()]
    .filter((operation) => operation.type !== 'other')
    .sort((a, b) => a.start - b.start || (a.id < b.id ? -1 : 1));
  const findAncestor = createAncestorFinder(operations);
  const agents = new Map<string, AssembledAgent>();
  const byConversation = new Map<string | undefined, AssembledAgent>();
  const owners = new Map<GenAiOperation, AssembledAgent>();

  const getOrCreateAgent = (key: string, conversation: string | undefined) => {
    const agent = agents.get(key) ?? {
      parent: undefined,
      children: [],
      spawn: undefined,
      turns: [],
      steps: [],
      name: undefined,
      start: Number.POSITIVE_INFINITY,
    };
    agents.set(key, agent);
    if (conversation && !byConversation.has(conversation)) byConversation.set(conversation, agent);
    return agent;
  };
  const getConversationAgent = (conversation: string | undefined) =>
    byConversation.get(conversation) ?? getOrCreateAgent(`unseen ${conversation}`, conversation);
  const findOwner = (operation: GenAiOperation, depth = 0): AssembledAgent => {
    const cached = owners.get(operation);
    if (cached) return cached;
    if (depth > MAX_DEPTH) throwDepthError();
    const parentOperation = findAncestor(operation);
    const owner = parentOperation
      ? findOwner(parentOperation, depth + 1)
      : getConversationAgent(operation.conversation);
    owners.set(operation, owner);
    return owner;
  };

  const steps = new Map<GenAiOperation, AssembledStep>();
  for (const operation of genAiOperations) {
    if (operation.type === 'step') {
      steps.set(operation, { operation, children: [] });
      continue;
    }
    // Some frameworks give all their agents one conversation.
    const { conversation, agentName, id } = operation;
    const agent = getOrCreateAgent(conversation ? `${conversation} ${agentName}` : id, conversation);
    agent.turns.push(operation);
    owners.set(operation, agent);
  }

  for (const operation of genAiOperations) {
    const agent = findOwner(operation);
    const parentOperation = findAncestor(operation);
    const step = steps.get(operation);
    if (step) ((parentOperation && steps.get(parentOperation)?.children) ?? agent.steps).push(step);
    else if (
      operation === agent.turns[0] &&
      parentOperation &&
      attachChild(findOwner(parentOperation), agent) &&
      parentOperation.type === 'step'
    ) {
      agent.spawn = parentOperation;
    }
    if (operation.parentConversation && !agent.parent)
      attachChild(getConversationAgent(operation.parentConversation), agent);
    agent.name ??= operation.agentName;
    agent.start = Math.min(agent.start, operation.start);
  }

  for (const agent of agents.values()) {
    let depth = 0;
    for (let ancestor = agent.parent; ancestor; ancestor = ancestor.parent) {
      if (++depth > MAX_DEPTH) throwDepthError();
      if (ancestor.turns.length === 0) ancestor.start = Math.min(ancestor.start, agent.start);
    }
  }
  const checkDepth = (step: AssembledStep, depth: number) => {
    if (depth > MAX_DEPTH) throwDepthError();
    for (const child of step.children) checkDepth(child, depth + 1);
  };
  // Drops conversations that have no spans and were only referenced as a parent.
  const started = [...agents.values()].filter(({ start }) => Number.isFinite(start));
  const ordered = started.toSorted((a, b) => a.start - b.start);
  for (const agent of ordered) {
    agent.parent?.children.push(agent);
    for (const step of agent.steps) checkDepth(step, 0);
  }
  for (const agent of ordered) pairUnambiguousSpawn(agent);
  return ordered.filter((agent) => !agent.parent);
}

export function flattenSteps(
  steps: readonly AssembledStep[],
  operations: StepOperation[] = [],
): StepOperation[] {
  for (const { operation, children } of steps) {
    operations.push(operation);
    flattenSteps(children, operations);
  }
  return operations;
}

/** Returns `argument` of the spawn step that started the agent. */
export function getSpawnArgument({ spawn }: AssembledAgent, argument: 'name' | 'config_name' | 'message') {
  return spawn?.kind === 'spawn' && isJsonObject(spawn.input)
    ? toNonEmptyString(spawn.input[argument])
    : undefined;
}

/**
 * A running child has not yet sent the span that links it to its spawn step. Until then, they are paired only
 * if there is exactly one such child and one unpaired spawn.
 */
function pairUnambiguousSpawn({ children, steps }: AssembledAgent) {
  const [child, secondChild] = children.filter(({ turns }) => turns.length === 0);
  if (!child || secondChild) return;
  const pairedSpawns = new Set(children.map(({ spawn }) => spawn));
  const unpairedSpawns = flattenSteps(steps).filter(
    (step) => step.kind === 'spawn' && !step.error && !pairedSpawns.has(step),
  );
  if (unpairedSpawns.length === 1) child.spawn = unpairedSpawns[0];
}
