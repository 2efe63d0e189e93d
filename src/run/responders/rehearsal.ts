import * as z from 'zod';
import type { MessagePart, RunEvent, RunEventOfType } from '../../trace/events';
import type { InterceptDecision, Responder, RunControl, StartedStep, StepResult } from '../responder';
import { OfferedTools } from './offered-tools';
import { getParentNodePath, RehearsalNotices, toNameList } from './rehearsal-notices';
import {
  createCallPart,
  createFinalAnswer,
  createRehearsalCalls,
  type SpawnArguments,
} from './rehearsal-script';
import { createStubResult } from './sample';

const programErrorsSchema = z.array(z.tuple([z.string(), z.string()])).catch([]);
const getChildNodePath = (parent: string, name: string) => (parent ? `${parent}/${name}` : name);

interface InstanceState {
  start: RunEventOfType<'instanceStart'>;
  /** The declared children of every node in its tree. */
  children: Map<string, string[]>;
  turn: number;
  /** The number of model calls answered in this turn. */
  answerCount: number;
  toolCount: number;
  spawnCount: number;
  /** Settles when every spawn so far has failed, or its child has reported. */
  childrenDone: Promise<void>;
}

/**
 * Stubs the model, the tools and the hooks. Each agent calls its tools, starts its declared subagents, waits
 * for them, and answers. Siblings run sequentially, because a spawn over the limit of concurrent children
 * fails instead of being queued.
 */
export class Rehearsal implements Responder {
  readonly interceptedSteps = { before: ['model', 'tool', 'hook', 'spawn', 'wait', 'approval'] } as const;
  private readonly instances = new Map<string, InstanceState>();
  private readonly offeredTools = new OfferedTools();
  private readonly openSteps = new Map<string, StartedStep>();
  /** By the path of the running child, the callback that lets its next sibling start. */
  private readonly releaseCallbacks = new Map<string, () => void>();
  private callCount = 0;
  private notices!: RehearsalNotices;

  /** `isFullTree` is false in an isolated run, where the other nodes are not reported as unstarted. */
  constructor(private readonly isFullTree: boolean) {}

  attach(control: RunControl) {
    this.notices = new RehearsalNotices(control);
  }

  observe(event: RunEvent) {
    this.offeredTools.observe(event);
    const state = 'instance' in event ? this.instances.get(event.instance ?? '') : undefined;
    if (event.type === 'instanceStart') this.handleInstanceStart(event);
    if (event.type === 'turn' && state) {
      Object.assign(state, { turn: state.turn + 1, answerCount: 0, spawnCount: 0 });
      if (state.start.node !== null) this.notices.recordStart(state.start.node);
    }
    if (event.type === 'delivery' && event.kind === 'result') this.releaseCallbacks.get(event.from)?.();
    if (event.type === 'stepStart' && ['model', 'spawn', 'program'].includes(event.kind)) {
      this.openSteps.set(event.step, event);
    }
    if (event.type === 'stepEnd') this.handleStepEnd(event);
  }

  async before(step: StartedStep): Promise<InterceptDecision | undefined> {
    const state = this.instances.get(step.instance);
    if (!state) return undefined;
    if (step.kind === 'spawn') return this.enqueueSpawn(state, step);
    if (step.kind === 'wait') await state.childrenDone;
    return { result: this.createResult(state, step), served: 'rehearsal' };
  }

  finish() {
    if (!this.isFullTree) return;
    for (const { start } of this.instances.values())
      this.notices.reportUnstartedNodes(start.declares?.nodes ?? []);
  }

  private handleInstanceStart(start: RunEventOfType<'instanceStart'>) {
    const children = this.instances.get(start.parent ?? '')?.children ?? new Map<string, string[]>();
    for (const node of start.declares?.nodes ?? []) {
      const siblings = children.get(getParentNodePath(node)) ?? [];
      children.set(getParentNodePath(node), siblings);
      siblings.push(node);
    }
    const initialState = {
      turn: 0,
      answerCount: 0,
      toolCount: 0,
      spawnCount: 0,
      childrenDone: Promise.resolve(),
    };
    this.instances.set(start.instance, { start, children, ...initialState });
    this.notices.reportSkippedFeatures(start);
  }

  private handleStepEnd(end: RunEventOfType<'stepEnd'>) {
    const step = this.openSteps.get(end.step);
    const state = this.instances.get(step?.instance ?? '');
    this.openSteps.delete(end.step);
    if (!step || !state) return;
    if (step.kind === 'model' && end.status === 'ok') state.answerCount++;
    if (step.kind === 'spawn' && end.status === 'ok') state.spawnCount++;
    if (step.kind === 'spawn' && end.status !== 'ok')
      this.releaseCallbacks.get(`${step.instance}/${step.name}`)?.();
    if (step.kind !== 'program') return;
    for (const [label, message] of programErrorsSchema.parse(end.output)) {
      const name = /^spawn (.*)/s.exec(label)?.[1];
      if (name !== undefined)
        this.notices.reportStartFailure(getChildNodePath(state.start.node ?? '', name), message);
    }
  }

  private async enqueueSpawn(state: InstanceState, { instance, name }: StartedStep) {
    const previousSiblingsDone = state.childrenDone;
    const reported = new Promise<void>((release) =>
      this.releaseCallbacks.set(`${instance}/${name}`, release),
    );
    state.childrenDone = previousSiblingsDone.then(() => reported);
    await previousSiblingsDone;
    return undefined;
  }

  private createResult(state: InstanceState, step: StartedStep): StepResult {
    switch (step.kind) {
      case 'model':
        if (step.request?.purpose === 'compaction') return { output: '<summary>Rehearsal so far.</summary>' };
        return { answer: this.createModelAnswer(state) };
      case 'wait':
        return { output: { reason: 'input_available' } };
      case 'approval':
        return { output: { approved: true } };
      case 'hook':
        return { output: null };
      default:
        return {
          output: createStubResult(step.name, this.offeredTools.getOutputSchema(step.instance, step.name)),
        };
    }
  }

  private createModelAnswer(state: InstanceState): MessagePart[] {
    const { instance, settings } = state.start;
    const generateCallId = () => `call${String(++this.callCount).padStart(5, '0')}`;
    if (state.answerCount === 0) {
      const toolNames = toNameList(settings.tools);
      const definitions = new Set(toolNames.map((name) => this.offeredTools.findTool(instance, name)));
      const tools = this.offeredTools.getTools(instance).filter((tool) => definitions.has(tool));
      const calls = createRehearsalCalls(tools, this.createSpawns(state), generateCallId);
      state.toolCount = toolNames.length;
      if (calls.length > 0) return calls;
    }
    if (state.answerCount === 1 && state.spawnCount > 0)
      return [createCallPart(generateCallId(), 'wait', { timeout_ms: 60_000 })];
    return [createFinalAnswer(settings.response_format, state.toolCount, state.spawnCount)];
  }

  private createSpawns({ start, children, turn }: InstanceState): SpawnArguments[] {
    const nodes = start.node === null ? [] : (children.get(start.node) ?? []);
    const maxDepth = Number(start.settings['subagent_policy.max_depth']);
    const depth = start.instance.split('/').length - 1;
    if (depth > maxDepth) {
      for (const node of nodes) {
        this.notices.reportStartFailure(
          node,
          `It is ${depth} levels below the root, and max_depth is ${maxDepth}.`,
        );
      }
      return [];
    }
    return nodes.map((node) => {
      const declaredName = node.slice(node.lastIndexOf('/') + 1);
      const name = turn > 1 ? `${declaredName}-${turn}` : declaredName;
      return { name, config_name: declaredName, message: `This is a rehearsal of ${declaredName}.` };
    });
  }
}
