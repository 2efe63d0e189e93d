/** The inputs and actions of each instance in a run, without anything that depends on timing. */

import type { MessagePart, RunEvent, RunEventOfType, StepKind } from '../events';
import type { RunIndex } from '../run-index';
import { isAgentMessage } from '../sdk-text';
import type { Aspect } from './report';
import { formatComparableText } from './value-text';

export interface Observation {
  aspect: Aspect;
  subject: string;
  text: string;
  /** The index of its event in the run. */
  order: number;
  /** Set for the call of a tool. */
  toolName?: string;
  /** The result of a call. */
  result?: { text: string; order: number };
  /** The model made the call directly, not through a program, so its order is significant. */
  isDirect?: boolean;
}

export interface InstanceBehavior {
  startEvent: RunEventOfType<'instanceStart'>;
  index: RunIndex;
  order: number;
  observations: Observation[];
}

/** Waits and built-in steps vary with timing, and a spawn is compared through its child instance. */
const COMPARED_STEP_KINDS = new Set<StepKind>(['program', 'tool', 'message', 'approval', 'clientTool']);

const joinTextParts = (parts: readonly MessagePart[]) =>
  parts
    .flatMap((part) =>
      part.type === 'text' ? part.text : part.type === 'other' ? formatComparableText(part.value) : [],
    )
    .join('\n');

const formatOutcome = ({ status, error, output }: RunEventOfType<'stepEnd'>) =>
  status === 'ok' ? formatComparableText(output) : `${status}: ${error?.message ?? ''}`;

function describeCall({ kind, name, input }: RunEventOfType<'stepStart'>) {
  if (kind === 'program')
    return { subject: 'program', text: formatComparableText(Object(input).code ?? input) };
  const text = formatComparableText(input);
  if (kind === 'message') return { subject: `message to ${name}`, text };
  if (kind === 'approval') return { subject: `approval of ${name}`, text };
  return { subject: `call of ${name}`, toolName: name, text };
}

class BehaviorCollector implements InstanceBehavior {
  readonly observations: Observation[] = [];
  private readonly seenKeys = new Set<string>();
  /** The text of the last model call. It is intermediate text unless it becomes the final answer. */
  private lastModelText: Observation | undefined;
  private readonly contents = new Set<RunEventOfType<'content'>>();

  constructor(
    readonly startEvent: RunEventOfType<'instanceStart'>,
    readonly index: RunIndex,
    readonly order: number,
  ) {
    for (const [name, value] of Object.entries(startEvent.settings)) {
      this.add(name === 'instructions' ? 'prompt' : 'settings', name, formatComparableText(value), order);
    }
  }

  add(aspect: Aspect, subject: string, text: string, order: number) {
    const observation: Observation = { aspect, subject, text, order };
    this.observations.push(observation);
    return observation;
  }

  /** Deduplicates content that is repeated in every model request. */
  addOnce(aspect: Aspect, subject: string, text: string, order: number) {
    const key = `${subject}\n${text}`;
    if (!this.seenKeys.has(key)) this.add(aspect, subject, text, order);
    this.seenKeys.add(key);
  }

  addTurn({ text, from }: RunEventOfType<'turn'>, order: number) {
    this.seenKeys.add(`message\n${text}`);
    this.add('prompt', from === undefined ? 'message' : 'task', text, order);
  }

  addRequestContent(content: RunEventOfType<'content'> | undefined, order: number) {
    if (!content || this.contents.has(content)) return;
    this.contents.add(content);
    for (const { name, ...definition } of content.tools ?? []) {
      this.addOnce('prompt', `definition of ${name}`, formatComparableText(definition), order);
    }
    const role = content.message?.role;
    const text = joinTextParts(content.message?.parts ?? []);
    const { instructions } = this.startEvent.settings;
    if (role === 'system') {
      const promptTemplate = instructions ? text.replace(String(instructions), '[instructions]') : text;
      this.addOnce('prompt', 'system prompt', promptTemplate, order);
    }
    // A message from another agent is compared at its sender.
    if (role === 'user' && !isAgentMessage(text)) this.addOnce('prompt', 'message', text, order);
  }

  addResponse(answer: readonly MessagePart[], order: number) {
    const calls = answer.filter((part) => part.type === 'call');
    const onlyWaits = calls.length > 0 && calls.every(({ name }) => name === 'wait');
    const text = joinTextParts(answer);
    this.lastModelText = text && !onlyWaits ? this.add('answer', 'remark', text, order) : undefined;
  }

  addTurnEnd({ status, text = '', error }: RunEventOfType<'instanceEnd'>, order: number) {
    if (this.lastModelText?.text === text)
      this.observations.splice(this.observations.lastIndexOf(this.lastModelText), 1);
    this.lastModelText = undefined;
    this.add(
      'answer',
      'answer',
      status === 'completed' ? text : `${status}: ${error?.message ?? text}`,
      order,
    );
  }
}

export function collectBehaviors(events: readonly RunEvent[], index: RunIndex): InstanceBehavior[] {
  const collectors = new Map<string, BehaviorCollector>();
  const contents = new Map<string, RunEventOfType<'content'>>();
  const openSteps = new Map<
    string,
    { startEvent: RunEventOfType<'stepStart'>; collector: BehaviorCollector; call?: Observation }
  >();

  function handleStepStart(start: RunEventOfType<'stepStart'>, collector: BehaviorCollector, order: number) {
    const { messages = [], tools = '' } = start.request ?? {};
    for (const id of [...messages, tools]) collector.addRequestContent(contents.get(id), order);
    const call: Observation | undefined = COMPARED_STEP_KINDS.has(start.kind)
      ? { aspect: 'calls', ...describeCall(start), order, isDirect: start.parent === undefined }
      : undefined;
    if (call) collector.observations.push(call);
    openSteps.set(start.step, { startEvent: start, collector, call });
  }

  function handleStepEnd(end: RunEventOfType<'stepEnd'>, order: number) {
    const step = openSteps.get(end.step);
    if (!step) return;
    openSteps.delete(end.step);
    const { startEvent: start, collector, call } = step;
    const hasHookResult = start.kind === 'hook' && (end.output ?? null) !== null;
    if (call) call.result = { text: formatOutcome(end), order };
    else if (end.answer) collector.addResponse(end.answer, order);
    else if (hasHookResult || end.status === 'error')
      collector.addOnce('calls', `${start.kind} ${start.name}`, formatOutcome(end), order);
  }

  events.forEach((event, order) => {
    if (event.type === 'content') contents.set(event.id, event);
    if (event.type === 'instanceStart')
      collectors.set(event.instance, new BehaviorCollector(event, index, order));
    if (event.type === 'stepEnd') handleStepEnd(event, order);
    const collector = 'instance' in event ? collectors.get(event.instance ?? '') : undefined;
    if (!collector) return;
    if (event.type === 'turn') collector.addTurn(event, order);
    if (event.type === 'stepStart') handleStepStart(event, collector, order);
    if (event.type === 'instanceEnd') collector.addTurnEnd(event, order);
  });
  return [...collectors.values()];
}
