import { getErrorMessage } from '../common/error-message';
import { stringifyJson } from '../common/exact-json';
import { normalizeToolName } from '../tree/tool-ids';
import type { BreakpointLocation } from './breakpoint-locations';
import { checkSyntax, type DebugVariables, evaluateDebugExpression } from './expression';
import type { InterceptedStep } from './intercepted-step';
import { isJsonTruthy } from './operations';

export interface BreakpointConditions {
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
}

export type StepPredicate = (intercepted: InterceptedStep) => boolean;

const isSpawn: StepPredicate = ({ step, end }) => step.kind === 'spawn' && !end;

/** Each is offered as a checkbox in the Breakpoints view. */
export const EXCEPTION_FILTERS: Record<
  string,
  { label: string; description: string; trigger: StepPredicate }
> = {
  delegation: { label: 'Any delegation', description: 'Before any subagent is started', trigger: isSpawn },
  result: {
    label: "Any subagent's result",
    description: "Before a subagent's answer goes to its parent",
    trigger: (intercepted) => intercepted.isFinalAnswer && intercepted.thread.parent !== undefined,
  },
  toolError: {
    label: 'Any tool error',
    description: 'Before the model hears that a tool failed',
    trigger: ({ step, end }) => step.kind === 'tool' && end?.status === 'error',
  },
  failedAgent: {
    label: 'Any failed agent',
    description: 'When an agent fails, or cannot be started',
    trigger: ({ step, end }) => (step.kind === 'model' || step.kind === 'spawn') && end?.status === 'error',
  },
};

export function createLocationTrigger({
  kind,
  subjects,
}: Pick<BreakpointLocation, 'kind' | 'subjects'>): StepPredicate {
  const subjectSet = new Set<string | undefined>(subjects);
  return (intercepted) => {
    const { step, end, thread } = intercepted;
    if (end) return false;
    if (kind === 'tool') return step.kind === 'tool' && subjectSet.has(step.name);
    if (kind === 'model') return step.kind === 'model' && subjectSet.has(thread.agent?.path);
    // The root has no spawn step: it starts with the first step of a turn.
    if (!thread.parent && intercepted.isFirstInTurn && subjectSet.has('')) return true;
    const fallbackPath =
      intercepted.spawnedName && [thread.start.node, intercepted.spawnedName].filter(Boolean).join('/');
    return isSpawn(intercepted) && subjectSet.has(intercepted.child?.path ?? fallbackPath);
  };
}

/** A function breakpoint names a node by its path, or a tool by its name or id. */
export function createNameTrigger(name: string): StepPredicate {
  const matchesStart = createLocationTrigger({ kind: 'start', subjects: [name.replace(/^\/|\/$/g, '')] });
  const matchesCall = createLocationTrigger({ kind: 'tool', subjects: [normalizeToolName(name)] });
  return (intercepted) => matchesStart(intercepted) || matchesCall(intercepted);
}

const HIT_CONDITION = /^\s*(==?|[<>]=?|%)?\s*([1-9]\d*|0)\s*$/;

function parseHitCondition(text: string): (hits: number) => boolean {
  const [, operator = '=', count] = HIT_CONDITION.exec(text) ?? [];
  if (count === undefined) throw new Error('A hit count is a number, alone or after >, >=, <, <= or %.');
  const comparison =
    operator === '%' ? `hits % ${count} == 0` : `hits ${operator === '=' ? '==' : operator} ${count}`;
  return (hits) => isJsonTruthy(evaluateDebugExpression(comparison, { hits }));
}

function interpolateLogMessage(message: string, variables: DebugVariables): string {
  return message.replace(/\{([^{}]+)\}/g, (_, text: string) => {
    try {
      const value = evaluateDebugExpression(text, variables);
      return typeof value === 'string' ? value : stringifyJson(value);
    } catch (error) {
      return `<${getErrorMessage(error)}>`;
    }
  });
}

export class Breakpoint {
  /** Set if the breakpoint is invalid, and so never stops. */
  validationError: string | undefined;
  trigger: StepPredicate | undefined;
  private hitCount = 0;
  private hasReportedError = false;
  private matchesHitCount: (hits: number) => boolean = () => true;

  constructor(
    readonly id: number,
    private readonly conditions: BreakpointConditions,
  ) {
    try {
      if (conditions.condition) checkSyntax(conditions.condition);
      if (conditions.hitCondition) this.matchesHitCount = parseHitCondition(conditions.hitCondition);
    } catch (error) {
      this.validationError = getErrorMessage(error);
    }
  }

  /** Counts a hit and prints a logpoint's message. Returns whether to stop. */
  shouldStopAt(
    intercepted: InterceptedStep,
    variables: () => DebugVariables,
    print: (text: string) => void,
  ): boolean {
    if (this.validationError || !this.trigger?.(intercepted) || !this.meetsCondition(variables, print))
      return false;
    if (!this.matchesHitCount(++this.hitCount)) return false;
    if (!this.conditions.logMessage) return true;
    print(interpolateLogMessage(this.conditions.logMessage, variables()));
    return false;
  }

  /** A filter applies to several step kinds, so a condition that names a missing variable counts as false. */
  private meetsCondition(variables: () => DebugVariables, print: (text: string) => void): boolean {
    const { condition } = this.conditions;
    try {
      return !condition || isJsonTruthy(evaluateDebugExpression(condition, variables()));
    } catch (error) {
      if (!this.hasReportedError)
        print(`The condition ${condition} counts as false where it fails. ${getErrorMessage(error)}`);
      this.hasReportedError = true;
      return false;
    }
  }
}
