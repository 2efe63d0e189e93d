import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import { formatCount } from '../common/format-count';
import { truncateToLine } from '../common/truncate-to-line';
import type { Message } from '../trace/events';
import { isFieldId } from '../tree/fields';
import { formatFieldState, formatPythonScalar } from '../tree/format';
import type { ResolvedTree } from '../tree/inherit';
import {
  type DebugVariables,
  evaluateDebugExpression,
  evaluateDebugInput,
  type VariablePath,
} from './expression';
import type { DebugFrame } from './frames';
import { getJsonMember, isJsonRecord } from './operations';
import type { ThreadRegistry } from './threads';

const AGENT_NAMES = ['task', 'instance', 'node', 'conversation', 'tokens'];
const STEP_NAMES = ['args', 'result', 'error', 'traceback', 'step'];
const READ_ONLY = { attributes: ['readOnly'] };

/**
 * The target of a variable reference: a scope of a frame, a variable's members, or a computed value's
 * members.
 */
type VariableContainer = { frame: DebugFrame } & (
  | { names: string[] }
  | { path: VariablePath }
  | { value: Json }
);

function summarizeMessage({ role, parts }: Message): Json {
  const text = parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n');
  const calls = parts.flatMap((part) =>
    part.type === 'call' ? [{ name: part.name, arguments: part.arguments }] : [],
  );
  return { role, text, ...(calls.length > 0 && { calls }) };
}

function formatPreview(value: Json): string {
  if (value === null || typeof value !== 'object') return formatPythonScalar(value);
  const text = stringifyJson(value);
  return Array.isArray(value) && text.length > 80
    ? formatCount(value.length, 'item')
    : truncateToLine(text, 120);
}

function formatVariablePath([name, ...keys]: VariablePath): string {
  return (
    name +
    keys.map((key) => (/^[A-Za-z_]\w*$/.test(`${key}`) ? `.${key}` : `[${stringifyJson(key)}]`)).join('')
  );
}

/** The variables of stopped frames. Output is masked; assignments change the unmasked values. */
export class VariableInspector {
  private containers: VariableContainer[] = [];

  constructor(
    private readonly threads: ThreadRegistry,
    private readonly tree: ResolvedTree,
    private readonly mask: <Value>(value: Value) => Value,
  ) {}

  /** Variable references are valid for one stop only. */
  clearReferences(): void {
    this.containers = [];
  }

  /** Each value is masked only when it is read, since a conversation can be long. */
  getFrameVariables({
    thread,
    step,
    intercepted,
  }: Pick<DebugFrame, 'thread' | 'step' | 'intercepted'>): DebugVariables {
    const { instance, node, settings } = thread.start;
    const stepVariables: DebugVariables =
      intercepted?.variables ?? (step?.input === undefined ? {} : { args: step.input });
    const getters: Record<string, () => Json> = {
      task: () => thread.task,
      instance: () => instance,
      node: () => node,
      conversation: () => this.threads.getConversation(thread).map(summarizeMessage),
      tokens: () => thread.tokens,
      settings: () => settings,
      ...Object.fromEntries(Object.entries(stepVariables).map(([name, value]) => [name, () => value])),
    };
    const descriptors = Object.entries(getters).map(([name, read]) => [
      name,
      { enumerable: true, get: () => this.mask(read()) },
    ]);
    return Object.defineProperties({}, Object.fromEntries(descriptors));
  }

  getScopes(frame: DebugFrame): DebugProtocol.Scope[] {
    const variables = this.getFrameVariables(frame);
    // At a spawn, `task` is the child's.
    const isSpawn = frame.intercepted?.step.kind === 'spawn';
    const stepVariables = [...(isSpawn ? ['task'] : []), ...STEP_NAMES.filter((name) => name in variables)];
    const createScope = (name: string, container: VariableContainer) => ({
      name,
      variablesReference: this.containers.push(container),
      expensive: false,
    });
    return [
      ...(stepVariables.length > 0 ? [createScope('Step', { frame, names: stepVariables })] : []),
      createScope('Agent', { frame, names: AGENT_NAMES.filter((name) => !stepVariables.includes(name)) }),
      createScope('Settings', { frame, path: ['settings'] }),
    ];
  }

  getVariables(reference: number): DebugProtocol.Variable[] {
    const container = this.getContainer(reference);
    const { frame } = container;
    const names = this.getFrameVariables(frame);
    if ('names' in container)
      return container.names.map((name) =>
        this.createVariable(frame, name, getJsonMember(names, name), [name]),
      );
    const parentValue =
      'path' in container ? container.path.reduce<Json>(getJsonMember, names) : container.value;
    const members = Array.isArray(parentValue)
      ? [...parentValue.entries()]
      : isJsonRecord(parentValue)
        ? Object.entries(parentValue)
        : [];
    return members.map(([key, value]) =>
      this.createVariable(frame, `${key}`, value, 'path' in container ? [...container.path, key] : undefined),
    );
  }

  setVariable(reference: number, name: string, text: string): DebugProtocol.Variable {
    const container = this.getContainer(reference);
    if ('value' in container)
      throw new Error('This value is the result of an expression, so it cannot be changed.');
    const owner = 'path' in container ? container.path : [];
    const parentValue = owner.reduce<Json>(getJsonMember, this.getFrameVariables(container.frame));
    const key = Array.isArray(parentValue) ? Number(name) : name;
    const takesText =
      typeof getJsonMember(parentValue, key) === 'string' || (owner.length === 0 && name === 'error');
    return this.assignVariable(
      container.frame,
      [...owner, key],
      this.parseInput(text, container.frame, takesText),
    );
  }

  evaluate(
    frame: DebugFrame,
    text: string,
    mayAssign: boolean,
  ): DebugProtocol.Variable & { assigned: boolean } {
    const { value, path, assigns } = evaluateDebugInput(text, this.getFrameVariables(frame));
    if (!assigns) return { ...this.createVariable(frame, text, value, path, false), assigned: false };
    if (!mayAssign || !path)
      throw new Error('Compare with ==. Only the Debug Console can change a variable with =.');
    return { ...this.assignVariable(frame, path, value), assigned: true };
  }

  /** With `takesText`, a string may be entered without quotes. */
  private parseInput(text: string, frame: DebugFrame, takesText: boolean): Json {
    try {
      return evaluateDebugExpression(text, this.getFrameVariables(frame));
    } catch (error) {
      if (takesText && !/^\s*["'[{]/.test(text)) return text;
      throw error;
    }
  }

  private assignVariable(frame: DebugFrame, path: VariablePath, value: Json): DebugProtocol.Variable {
    if (!frame.intercepted) throw new Error('Only the step at the top of a stopped stack can be changed.');
    if (stringifyJson(value).includes('[masked:')) {
      throw new Error(
        'This value contains a mask, which would be sent instead of its secret. Change a member that has no mask.',
      );
    }
    frame.intercepted.setVariable(path, value);
    return this.createVariable(frame, `${path.at(-1)}`, this.mask(value), path);
  }

  private getContainer(reference: number): VariableContainer {
    const container = this.containers[reference - 1];
    if (!container) throw new Error('This variable is no longer valid, because the run has resumed.');
    return container;
  }

  private createVariable(
    frame: DebugFrame,
    name: string,
    value: Json,
    path?: VariablePath,
    withOrigin = true,
  ): DebugProtocol.Variable {
    const isExpandable = typeof value === 'object' && value !== null && Object.keys(value).length > 0;
    const isSetting = withOrigin && path?.length === 2 && path[0] === 'settings';
    const field = isSetting && isFieldId(name) && frame.thread.agent?.fields[name];
    return {
      name,
      value: field
        ? `${formatPreview(value)} (${formatFieldState(name, field, this.tree)})`
        : formatPreview(value),
      evaluateName: path && formatVariablePath(path),
      variablesReference: isExpandable ? this.containers.push(path ? { frame, path } : { frame, value }) : 0,
      presentationHint: frame.intercepted?.canChange(path?.[0]) ? undefined : READ_ONLY,
    };
  }
}
