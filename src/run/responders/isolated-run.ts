import type { Json } from '../../common/exact-json';
import type { IsolationOptions, RunEvent, RunEventOfType } from '../../trace/events';
import type { IsolatedRunRequest } from '../api';
import type { InterceptDecision, Responder, RunControl, StartedStep, StepResult } from '../responder';
import { createCallPart } from './rehearsal-script';

const MAX_WAIT_MS = 3_600_000;

/** Returns the route from the root to `node`, with each instance named after its declaration. */
export function createRouteToNode(node: string): IsolationOptions['route'] {
  return node
    .split('/')
    .filter(Boolean)
    .map((name) => ({ name, config: name }));
}

interface Ancestor {
  /** The next instance on the route. */
  child: IsolationOptions['route'][number];
  hasSpawnedChild: boolean;
  /** The task that it has not yet forwarded in this turn. */
  task?: string;
  childEnd?: RunEventOfType<'instanceEnd'>;
}

/**
 * Runs one subagent in isolation, with the settings that it inherits. Its ancestors are started, but their
 * models and hooks are stubbed: each forwards the task and the answer, hidden from the trace.
 */
export class IsolatedRunResponder implements Responder {
  readonly interceptedSteps = { before: ['model', 'hook', 'approval', 'spawn', 'wait', 'message'] } as const;
  private readonly ancestors = new Map<string, Ancestor>();
  private readonly ends = new Map<string, RunEventOfType<'instanceEnd'>>();
  private readonly hiddenSteps = new Set<string>();
  private declaredNodes: string[] = [];
  private callCount = 0;
  private control!: RunControl;

  constructor(private readonly request: IsolatedRunRequest) {
    let path = '/root';
    for (const child of request.route) {
      this.ancestors.set(path, { child, hasSpawnedChild: false });
      path += `/${child.name}`;
    }
  }

  attach(control: RunControl) {
    this.control = control;
  }

  isAncestor(instance: string) {
    return this.ancestors.has(instance);
  }

  shouldHideEvent(event: RunEvent) {
    if (event.type === 'stepStart' && this.isAncestor(event.instance)) this.hiddenSteps.add(event.step);
    if (event.type === 'commit') return this.isAncestor(event.instance);
    return (event.type === 'stepStart' || event.type === 'stepEnd') && this.hiddenSteps.has(event.step);
  }

  observe(event: RunEvent) {
    const ancestor = 'instance' in event ? this.ancestors.get(event.instance ?? '') : undefined;
    if (event.type === 'instanceStart' && event.instance === '/root')
      this.checkRoute(event.declares?.nodes ?? []);
    if (event.type === 'instanceEnd') this.ends.set(event.instance, event);
    if (event.type === 'turn' && ancestor) Object.assign(ancestor, { task: event.text, childEnd: undefined });
    if (event.type === 'delivery' && event.kind === 'result' && ancestor)
      ancestor.childEnd = this.ends.get(event.from);
    // Only the ancestors' generated programs return `rejection`.
    const rejection: unknown =
      event.type === 'stepEnd' &&
      this.hiddenSteps.has(event.step) &&
      Reflect.get(Object(event.output), 'rejection');
    if (typeof rejection === 'string') this.stopWithRejection(rejection);
  }

  before(step: StartedStep): InterceptDecision | undefined {
    const ancestor = this.ancestors.get(step.instance);
    if (!ancestor) return undefined;
    if (step.kind === 'model')
      return { result: this.createModelResult(step.instance, ancestor), served: 'stub' };
    if (step.kind === 'hook') return { result: { output: null }, served: 'stub' };
    if (step.kind === 'approval') return { result: { output: { approved: true } }, served: 'stub' };
    const isDirectParent = ancestor.child === this.request.route.at(-1);
    const { model, conversation } = this.request;
    return isDirectParent && step.kind === 'spawn' ? { live: true, model, conversation } : { live: true };
  }

  private get nodePath() {
    return this.request.route.map(({ name, config }) => config ?? name).join('/');
  }

  /** A route may pass through siblings, so only its names are checked here. The SDK checks the rest. */
  private checkRoute(nodes: string[]) {
    this.declaredNodes = nodes;
    const names = new Set(nodes.flatMap((node) => node.split('/')));
    if (this.request.route.every(({ config }) => config === undefined || names.has(config))) return;
    const choices = nodes.length > 0 ? `Its subagents are: ${nodes.join(', ')}.` : 'It has no subagents.';
    this.control.stop({ kind: 'badRequest', message: `The tree has no node ${this.nodePath}. ${choices}` });
  }

  /**
   * The SDK's `rejection` is addressed to a model. The usual cause is a partial path, so full paths are
   * suggested instead.
   */
  private stopWithRejection(rejection: string) {
    const { nodePath: name, declaredNodes } = this;
    const suggestions = declaredNodes.includes(name)
      ? []
      : declaredNodes.filter((node) => node.endsWith(`/${name}`));
    const reason = suggestions.length > 0 ? `Give its whole path: ${suggestions.join(' or ')}.` : rejection;
    this.control.stop({ kind: 'badRequest', message: `${name} cannot start. ${reason}` });
  }

  private createModelResult(path: string, ancestor: Ancestor): StepResult {
    const { child, task, childEnd } = ancestor;
    const createCallResult = (name: string, input: Json) => ({
      answer: [createCallPart(`alone${++this.callCount}`, name, input)],
    });
    if (task === undefined) {
      if (!childEnd) return createCallResult('wait', { timeout_ms: MAX_WAIT_MS });
      return childEnd.error ? { error: childEnd.error.message } : { output: childEnd.text || '(no answer)' };
    }
    const delegationCall = ancestor.hasSpawnedChild
      ? `send_message(${JSON.stringify({ agent_path: `${path}/${child.name}`, message: task })})`
      : `spawn(${JSON.stringify({ name: child.name, config_name: child.config, message: task })})`;
    Object.assign(ancestor, { hasSpawnedChild: true, task: undefined });
    const depthCheck =
      'if (!tools.agents?.spawn) return { rejection: "It lies below the depth that max_depth allows." };';
    const attempt = `try { await tools.agents.${delegationCall}; } catch (error) { return { rejection: String(error?.message ?? error) }; }`;
    return createCallResult('run_typescript', {
      code: `async function main() { ${depthCheck} ${attempt} return {}; }`,
    });
  }
}
