import * as z from 'zod';
import type { Json } from '../common/exact-json';
import { stringifyJson } from '../common/exact-json';
import type { StartedStep, StepResult } from '../run/responder';
import { type MessagePart, messagePartSchema, type RunEventOfType } from '../trace/events';
import type { ResolvedNode } from '../tree/inherit';
import type { DebugVariables, VariablePath } from './expression';
import { getJsonMember, isJsonRecord } from './operations';
import { type DebugThread, findSpawnedDeclaration } from './threads';

function replaceAtPath(container: Json, [key, ...rest]: VariablePath, value: Json): Json {
  if (key === undefined) return value;
  const inner = rest.length > 0 ? replaceAtPath(getJsonMember(container, key), rest, value) : value;
  if (isJsonRecord(container)) return { ...container, [key]: inner };
  if (Array.isArray(container) && typeof key === 'number' && container.at(key) !== undefined)
    return container.with(key, inner);
  throw new Error(`There is no ${stringifyJson(key)} to change here.`);
}

/** A model's answer is its text, unless it makes calls. */
function getResultValue({ answer, output }: { answer?: MessagePart[]; output?: Json }): Json {
  if (!answer) return output ?? null;
  if (answer.some(({ type }) => type === 'call')) return answer;
  return answer.map((answerPart) => (answerPart.type === 'text' ? answerPart.text : '')).join('');
}

/** A step that waits for the debugger, before it runs or with its result, and what the user changed in it. */
export class InterceptedStep {
  input: Json | undefined;
  result: StepResult | undefined;
  readonly isFirstInTurn: boolean;

  constructor(
    readonly thread: DebugThread,
    readonly step: StartedStep,
    readonly end?: RunEventOfType<'stepEnd'>,
  ) {
    this.isFirstInTurn = !end && thread.turnStepCount++ === 0;
  }

  /** The answer that ends the agent's turn, and goes to its parent or the user. */
  get isFinalAnswer(): boolean {
    const answer = this.step.request?.purpose !== 'compaction' && this.end?.answer;
    return !!answer && !answer.some(({ type }) => type === 'call');
  }

  /** The name under which a spawn's child is declared. */
  get spawnedName(): string | undefined {
    const name = this.step.kind === 'spawn' && isJsonRecord(this.step.input) && this.step.input.config_name;
    return typeof name === 'string' ? name : undefined;
  }

  get child(): ResolvedNode | undefined {
    return findSpawnedDeclaration(this.thread, this.spawnedName);
  }

  private get hasResult(): boolean {
    return this.step.kind === 'tool' || this.step.kind === 'model';
  }

  get variables(): DebugVariables {
    const { step, end, result } = this;
    const args = this.input ?? step.input;
    const { error, ...outcome }: { answer?: MessagePart[]; output?: Json; raw?: Json; error?: string } =
      result ?? {
        ...end,
        error: end?.error?.message,
      };
    return {
      step: { kind: step.kind, name: step.name },
      ...(step.kind === 'spawn' && isJsonRecord(args) && { task: args.message ?? null }),
      ...(args !== undefined && { args }),
      ...(end?.error?.traceback && { traceback: end.error.traceback.trimEnd().split('\n') }),
      ...(this.hasResult && { result: getResultValue(outcome), error: error ?? null }),
    };
  }

  canChange(name: string | number | undefined): boolean {
    if (name === 'result' || name === 'error') return this.hasResult;
    return (
      !this.end &&
      (name === 'args' ? this.step.input !== undefined : name === 'task' && this.step.kind === 'spawn')
    );
  }

  /** Setting `result` or `error` before the step has run skips its execution. */
  setVariable([name, ...rest]: VariablePath, value: Json): void {
    if (!this.canChange(name)) throw new Error(`${name} cannot be changed at this step.`);
    if (name === 'task' || name === 'args') {
      const input = replaceAtPath(
        this.input ?? this.step.input ?? {},
        name === 'task' ? ['message', ...rest] : rest,
        value,
      );
      if (!isJsonRecord(input)) throw new Error('The arguments must be an object.');
      this.input = input;
    } else if (name === 'error') {
      this.result =
        value === null ? undefined : { error: typeof value === 'string' ? value : stringifyJson(value) };
    } else {
      const output = replaceAtPath(this.variables.result ?? null, rest, value);
      const answer =
        this.step.kind === 'model' && z.array(messagePartSchema).nonempty().safeParse(output).data;
      this.result = answer ? { answer } : { output };
    }
  }
}
