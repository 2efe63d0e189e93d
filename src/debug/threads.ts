import type { StartedStep } from '../run/responder';
import type { Message, RunEvent, RunEventOfType } from '../trace/events';
import { getStartableAgents, type ResolvedNode, type ResolvedTree, resolveRoute } from '../tree/inherit';
import { getDeclaredText } from '../tree/values';

/** An instance, as the debugger shows it. */
export interface DebugThread {
  id: number;
  start: RunEventOfType<'instanceStart'>;
  parent: DebugThread | undefined;
  /** Its declaration, with the fields inherited from the instance that spawned it. */
  agent: ResolvedNode | undefined;
  isActive: boolean;
  task: string;
  /** The number of steps intercepted before their execution in this turn. */
  turnStepCount: number;
  messageIds: string[];
  tokens: { input: number; output: number };
  openSteps: Map<string, StartedStep>;
}

const getDeclaredName = ({ start, agent }: DebugThread) =>
  start.config ?? agent?.node.name ?? (start.parent ? 'ad-hoc' : 'root');

export const formatThreadName = (thread: DebugThread) =>
  `${getDeclaredName(thread)} (${thread.start.instance})`;

/** The declaration that `parent` starts under this name. */
export function findSpawnedDeclaration(
  parent: DebugThread,
  name: string | undefined,
): ResolvedNode | undefined {
  let declaredAncestor: DebugThread | undefined = parent;
  // An ad-hoc child is a copy of its parent, and has the same subagents.
  while (declaredAncestor && declaredAncestor.start.config === undefined && declaredAncestor.parent)
    declaredAncestor = declaredAncestor.parent;
  if (!declaredAncestor?.agent || name === undefined) return undefined;
  const candidates = getStartableAgents(declaredAncestor.agent);
  const [unnamed, ...otherUnnamed] = candidates.filter(
    ({ node }) => node.declaredFields.name?.value.kind === 'unknown',
  );
  const target =
    candidates.find(({ node }) => getDeclaredText(node, 'name') === name) ??
    (otherUnnamed.length === 0 ? unnamed : undefined);
  return target && resolveRoute(declaredAncestor.agent, target);
}

/** Tracks each instance's node, conversation and open steps from a run's events. */
export class ThreadRegistry {
  private readonly byInstance = new Map<string, DebugThread>();
  private readonly byStep = new Map<string, DebugThread>();
  private readonly messages = new Map<string, Message>();

  constructor(private readonly tree: ResolvedTree) {}

  get all(): DebugThread[] {
    return [...this.byInstance.values()];
  }

  getByInstance(instance: string): DebugThread | undefined {
    return this.byInstance.get(instance);
  }

  /** Returns the messages of the latest model request of `thread`. */
  getConversation(thread: DebugThread): Message[] {
    return thread.messageIds.flatMap((id) => this.messages.get(id) ?? []);
  }

  observe(event: RunEvent): void {
    if (event.type === 'instanceStart') this.addThread(event);
    if (event.type === 'content' && event.message) this.messages.set(event.id, event.message);
    if (event.type === 'stepEnd') this.closeStep(event);
    const thread = 'instance' in event ? this.getByInstance(event.instance ?? '') : undefined;
    if (!thread) return;
    if (event.type === 'turn') Object.assign(thread, { isActive: true, task: event.text, turnStepCount: 0 });
    if (event.type === 'instanceEnd') thread.isActive = false;
    if (event.type !== 'stepStart') return;
    thread.openSteps.set(event.step, event);
    this.byStep.set(event.step, thread);
    const { request } = event;
    if (request)
      thread.messageIds = [...thread.messageIds.slice(0, request.prefix?.count ?? 0), ...request.messages];
  }

  private addThread(start: RunEventOfType<'instanceStart'>): void {
    const parent = this.getByInstance(start.parent ?? '');
    this.byInstance.set(start.instance, {
      id: this.byInstance.size + 1,
      start,
      parent,
      agent: parent ? findSpawnedDeclaration(parent, start.config) : this.tree.root,
      isActive: true,
      task: start.task ?? '',
      turnStepCount: 0,
      messageIds: [],
      tokens: { input: 0, output: 0 },
      openSteps: new Map(),
    });
  }

  private closeStep({ step, usage }: RunEventOfType<'stepEnd'>): void {
    const thread = this.byStep.get(step);
    if (!thread) return;
    this.byStep.delete(step);
    thread.openSteps.delete(step);
    thread.tokens.input += usage?.input ?? 0;
    thread.tokens.output += usage?.output ?? 0;
  }
}
