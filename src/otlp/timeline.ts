/** Builds the events of imported agents in chronological order. */

import type { ModelRequest, RunEvent, RunEventOfType } from '../trace/events';
import { applyStopReason, NORMAL_FINISH_REASONS } from '../trace/stop-reasons';
import { type AssembledAgent, type AssembledStep, flattenSteps, getSpawnArgument } from './assemble';
import { joinMessageText } from './messages';
import type { AgentOperation, RequestContent, StepOperation } from './operation';
import type { ResolvedAgent } from './resolve-agents';

/** Derived from the trace and span ids, so that a step id is stable while a live trace grows. */
const getStepId = ({ id }: StepOperation) => id.slice(-23);
const isOwnModelCall = (step: StepOperation) => step.kind === 'model' && !step.purpose;

/** An agent span contains messages only if Agent Tree exported it. Otherwise they are read from `calls`. */
function getTurnTexts(turn: AgentOperation | undefined, calls: readonly StepOperation[]) {
  if (turn?.exported) return turn;
  // An agent's span is timed in whole milliseconds, and a model call's is not.
  const turnCalls = turn
    ? calls.filter(({ start }) => start >= turn.start - 1 && start <= turn.end + 1)
    : calls;
  const userMessage = turnCalls[0]?.messages?.findLast(({ message }) => message?.role === 'user')?.message;
  return {
    task: turn?.task ?? joinMessageText(userMessage?.parts),
    text: turn?.text ?? joinMessageText(turnCalls.at(-1)?.answer),
  };
}

export class Timeline {
  private readonly events: RunEvent[] = [];
  private readonly stepStarts = new Map<StepOperation, number>();
  private readonly modelCalls = new Map<RunEvent, StepOperation>();

  /** `origin` is the run's start time. If `isTraceComplete`, an agent without its own span has ended too. */
  constructor(
    private readonly origin: number,
    private readonly isTraceComplete: boolean,
  ) {}

  addAgent(
    { agent, path: instance, config, node, children }: ResolvedAgent,
    parent?: string,
    notBefore = 0,
  ): void {
    const calls = flattenSteps(agent.steps).filter(isOwnModelCall);
    const [firstTurn] = agent.turns;
    const spawnAt = agent.spawn && this.stepStarts.get(agent.spawn);
    const startTime = this.toRelativeTime(agent.start, spawnAt ?? notBefore);
    const task = firstTurn?.task ?? getSpawnArgument(agent, 'message') ?? getTurnTexts(firstTurn, calls).task;
    this.events.push({
      type: 'instanceStart',
      at: startTime,
      instance,
      parent,
      step: agent.spawn && getStepId(agent.spawn),
      config,
      node,
      task,
      context: firstTurn?.exported?.context,
      settings: firstTurn?.exported?.settings ?? (calls[0] ? { model: calls[0].name } : {}),
    });
    this.events.push({ type: 'turn', at: startTime, instance, text: task ?? '', from: parent });

    let latestEnd = startTime;
    for (const step of agent.steps)
      latestEnd = Math.max(latestEnd, this.addStep(step, instance, undefined, startTime));
    for (const child of children) this.addAgent(child, instance, startTime);
    if (firstTurn) this.addTurns(agent, instance, parent, calls, startTime);
    else if (this.isTraceComplete && !parent) {
      const error = agent.steps.at(-1)?.operation.error;
      const { text } = getTurnTexts(undefined, calls);
      this.events.push({
        type: 'instanceEnd',
        at: latestEnd,
        instance,
        status: error ? 'failed' : 'completed',
        text,
        error,
      });
    }
  }

  /** Returns the events sorted by time. Each `content` event precedes the first request that refers to it. */
  getSortedEvents(): RunEvent[] {
    const ids = new Map<RequestContent, string>();
    const lastRequests = new Map<string, { step: string; messages: readonly RequestContent[] }>();
    const ordered: RunEvent[] = [];
    const getContentId = (content: RequestContent, at: number) => {
      const cachedId = ids.get(content);
      if (cachedId) return cachedId;
      const id = `c${ids.size}`;
      ids.set(content, id);
      ordered.push({ type: 'content', at, id, ...content });
      return id;
    };
    const buildRequest = (
      { at, step, instance }: RunEventOfType<'stepStart'>,
      call: StepOperation,
    ): ModelRequest => {
      const { messages = [], tools, name, purpose } = call;
      const lastRequest = lastRequests.get(instance);
      lastRequests.set(instance, { step, messages });
      let count = 0;
      while (count < messages.length && messages[count] === lastRequest?.messages[count]) count++;
      return {
        prefix: lastRequest && count > 0 ? { step: lastRequest.step, count } : undefined,
        messages: messages.slice(count).map((message) => getContentId(message, at)),
        tools: tools && getContentId(tools, at),
        model: name,
        purpose,
      };
    };
    // The sort is stable, so events with equal times keep their insertion order.
    for (const event of this.events.toSorted((a, b) => a.at - b.at)) {
      const call = this.modelCalls.get(event);
      if (call && event.type === 'stepStart') event.request = buildRequest(event, call);
      ordered.push(event);
    }
    return ordered;
  }

  /** Clamped to `notBefore`, since clock skew between workers could make a child start before its parent. */
  toRelativeTime(timestamp: number, notBefore: number) {
    return Math.max(notBefore, Math.round((timestamp - this.origin) * 1000) / 1000);
  }

  private addTurns(
    agent: AssembledAgent,
    instance: string,
    from: string | undefined,
    calls: StepOperation[],
    startTime: number,
  ): void {
    let at = startTime;
    for (const turn of agent.turns) {
      const { task, text } = getTurnTexts(turn, calls);
      if (turn !== agent.turns[0]) {
        at = this.toRelativeTime(turn.start, at);
        this.events.push({ type: 'turn', at, instance, text: task ?? '', from });
      }
      at = this.toRelativeTime(turn.end, at);
      if (turn.ending === 'open') continue;
      this.events.push(
        applyStopReason({
          type: 'instanceEnd',
          at,
          instance,
          status: turn.error ? 'failed' : turn.ending === 'cancelled' ? 'cancelled' : 'completed',
          text,
          error: turn.error,
          stopReason: NORMAL_FINISH_REASONS.has(turn.finishReason?.toLowerCase() ?? 'stop')
            ? undefined
            : turn.finishReason,
        }),
      );
    }
  }

  /** Returns the end time of the step. */
  private addStep(
    { operation, children: childSteps }: AssembledStep,
    instance: string,
    parent: string | undefined,
    notBefore: number,
  ): number {
    const { kind, name, input, origin, callId, output, answer, finishReason, usage, error, ending } =
      operation;
    const step = getStepId(operation);
    const at = this.toRelativeTime(operation.start, notBefore);
    const start: RunEvent = {
      type: 'stepStart',
      at,
      step,
      instance,
      parent,
      kind,
      name,
      input,
      origin,
      readOnly: operation.readOnly,
      callId,
    };
    this.events.push(start);
    this.stepStarts.set(operation, at);
    if (kind === 'model') this.modelCalls.set(start, operation);

    let end = this.toRelativeTime(operation.end, at);
    const text = operation.firstChunkMs === undefined ? undefined : joinMessageText(answer);
    if (text) {
      this.events.push({
        type: 'delta',
        at: Math.min(end, at + (operation.firstChunkMs ?? 0)),
        step,
        channel: 'text',
        text,
      });
    }
    for (const child of childSteps) end = Math.max(end, this.addStep(child, instance, step, at));
    if (ending === 'open') return end;
    const status = error ? 'error' : ending === 'cancelled' ? 'cancelled' : 'ok';
    this.events.push({ type: 'stepEnd', at: end, step, status, output, answer, finishReason, usage, error });
    return end;
  }
}
