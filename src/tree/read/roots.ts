/** Finds the agents that a file creates on import, as `__main__`, and when its functions are called. */
import type { Evaluation } from '../../python/evaluation';
import type { OffsetSpan } from '../../python/span';
import type { Caller, ExternalCall, FunctionValue, Value } from '../../python/values';
import { filterAgentCalls, getPossibleValues, resolveAgentCall } from './outcomes';
import { getEffectiveCall, getKeywordValue, matchSdkCall } from './sdk-calls';

export interface Root {
  /** `local`: an agent that is neither in a global variable nor returned by a builder. */
  kind: 'variable' | 'builder' | 'local' | 'unattached';
  variable: string;
  /** Other variables that refer to the same agent. */
  aliases: string[];
  call: ExternalCall;
  /** The same in every file that imports this agent. */
  identity: string;
  /** False when the file only imports the agent. */
  isCreatedInFile: boolean;
  /** The location of the function that the analysis called to find it, if any. */
  probedFunction?: string;
  /** The locations of the functions on the call stack when it was created. */
  callStack: string[];
}

export interface FileRoots {
  roots: Root[];
  /** The identities of the subagents that some agent of this file lists. */
  attached: Set<string>;
}

/** Limits the roots per call site, because a loop can create any number of agents. */
const MAX_LISTED_PER_CALL = 1000;

const formatLocation = ({ file, start }: OffsetSpan) => `${file}:${start}`;

function listCallers(call: ExternalCall): Caller[] {
  const callers = [];
  for (let caller = call.caller; caller; caller = caller.outer) callers.push(caller);
  return callers;
}

/**
 * Files are evaluated independently, so an object is identified across files by its call site and call stack.
 */
export function getCreationSite(call: ExternalCall): string {
  let site = formatLocation(call.origin);
  for (let caller = call.caller; caller; caller = caller.outer) site += `<${formatLocation(caller.call)}`;
  return site;
}

function getIdentity(call: ExternalCall): string {
  const name = getKeywordValue(call, 'name');
  return `${getCreationSite(call)}=${name?.kind === 'str' ? name.value : ''}`;
}

export function findRoots(evaluation: Evaluation, preferredVariable = 'agent'): FileRoots {
  const { file } = evaluation;
  const globals = new Map(evaluation.globals);
  const importTimeCalls = [...evaluation.calls];
  const roots: Root[] = [];
  const rootsByCall = new Map<ExternalCall, Root>();
  const locals: { name: string; call: ExternalCall; probedFunction?: string }[] = [];
  const nameCounts = new Map<string, number>();
  const creationCounts = new Map<OffsetSpan, number>();
  const isCreatedInFile = (call: ExternalCall) =>
    (listCallers(call).at(-1)?.call ?? call.origin).file === file;

  function addRoot(kind: Root['kind'], name: string, call: ExternalCall, probedFunction?: string): void {
    if (kind === 'local' || kind === 'unattached') {
      const creationCount = creationCounts.get(call.origin) ?? 0;
      if (creationCount >= MAX_LISTED_PER_CALL) return;
      creationCounts.set(call.origin, creationCount + 1);
    }
    const count = (nameCounts.get(name) ?? 0) + 1;
    nameCounts.set(name, count);
    const root: Root = {
      kind: count > 1 && kind !== 'unattached' ? 'local' : kind,
      variable: count > 1 ? `${name}#${count}` : name,
      aliases: [],
      call,
      identity: getIdentity(call),
      isCreatedInFile: probedFunction !== undefined || isCreatedInFile(call),
      probedFunction,
      callStack: listCallers(call).map((caller) => formatLocation(caller.function.origin)),
    };
    roots.push(root);
    rootsByCall.set(call, root);
  }

  function addLocals(calls: readonly ExternalCall[], scope: string, probedFunction?: string): void {
    const agents = filterAgentCalls(calls);
    const copied = new Set(filterAgentCalls(agents.flatMap((call) => call.receiver ?? [])));
    for (const call of agents) {
      if (rootsByCall.has(call) || copied.has(call) || (!probedFunction && !isCreatedInFile(call))) continue;
      const owner = call.caller?.function.origin;
      const name = `${owner?.kind === 'def' && owner.name.id !== '__init__' ? owner.name.id : scope}.${call.variable?.id ?? 'agent'}`;
      locals.push({ name, call, probedFunction });
    }
  }

  for (const name of new Set([preferredVariable, ...globals.keys()])) {
    const value = globals.get(name);
    const call = value && resolveAgentCall(value);
    const existing = call && rootsByCall.get(call);
    if (existing) existing.aliases.push(name);
    else if (call) addRoot('variable', name, call);
  }
  addLocals(importTimeCalls, '<module>');

  for (const [name, callee, importable] of listFunctions(globals, file, preferredVariable)) {
    const callCount = evaluation.calls.length;
    const returnedAgent = resolveAgentCall(evaluation.call(callee));
    const newCalls = evaluation.calls.slice(callCount);
    const probedFunction = formatLocation(callee.origin);
    if (
      returnedAgent &&
      importable &&
      isCallableWithoutArguments(callee) &&
      !rootsByCall.has(returnedAgent)
    ) {
      addRoot('builder', name, returnedAgent, probedFunction);
    }
    addLocals(newCalls, name, probedFunction);
  }
  addLocals(evaluation.runMain(), '__main__', `${file}:__main__`);
  // An agent is found once per function that reaches it. The outermost is listed, so it gets the name without
  // a suffix.
  const getCallDepth = ({ call, probedFunction }: (typeof locals)[number]) =>
    listCallers(call).filter((caller) => formatLocation(caller.function.origin) !== probedFunction).length;
  for (const { name, call, probedFunction } of locals.sort((a, b) => getCallDepth(b) - getCallDepth(a)))
    addRoot('local', name, call, probedFunction);

  const { attached, attachedValues, hasUnknownChildren } = findAttached(evaluation.calls);
  const wordCounts = hasUnknownChildren ? countWords(evaluation.modules.get(file)?.text ?? '') : undefined;
  let variablesByCall: Map<ExternalCall | undefined, string> | undefined;
  for (const value of importTimeCalls) {
    const call = matchSdkCall(value, 'Subagent');
    if (
      !call?.certain ||
      attachedValues.has(value) ||
      !isCreatedInFile(call) ||
      attached.has(getIdentity(call))
    )
      continue;
    // A subagent whose variable is referenced may be among the unknown children.
    if (wordCounts && (!call.variable || (wordCounts.get(call.variable.id) ?? 0) > 1)) continue;
    const name = getKeywordValue(call, 'name');
    variablesByCall ??= new Map(
      [...globals].toReversed().map(([variable, globalValue]) => [getEffectiveCall(globalValue), variable]),
    );
    const variableName = variablesByCall.get(call);
    addRoot('unattached', variableName ?? `<module>.${name?.kind === 'str' ? name.value : 'subagent'}`, call);
  }
  return { roots, attached };
}

function* listFunctions(
  globals: ReadonlyMap<string, Value>,
  file: string,
  entryVariable: string,
): Generator<[name: string, callee: FunctionValue, importable: boolean]> {
  for (const [name, value] of globals) {
    const isClass = value.kind === 'class' && value.origin.file === file;
    for (const member of isClass ? value.attributes.values() : [value]) {
      const callee = unwrapDecorators(member);
      // An external decorator, such as a web route, may replace the function, so it is not importable.
      if (callee && (callee.origin.file === file || name === entryVariable)) {
        yield [name, callee, !isClass && member.kind !== 'call'];
      }
    }
  }
}

function unwrapDecorators(value: Value | undefined): FunctionValue | undefined {
  if (value?.kind === 'native') return unwrapDecorators(value.wraps);
  if (value?.kind === 'call') return unwrapDecorators(value.positional[0]?.value);
  return value?.kind === 'function' ? value : undefined;
}

function isCallableWithoutArguments({ origin }: FunctionValue): boolean {
  return origin.parameters.every(({ mode, default: fallback }) => fallback || mode === '*' || mode === '**');
}

function findAttached(calls: readonly ExternalCall[]) {
  const attached = new Set<string>();
  const seen = new Set<Value>();
  let hasUnknownChildren = false;
  const visitValue = (value: Value | undefined): void => {
    if (!value || seen.has(value)) return;
    seen.add(value);
    const subagent = matchSdkCall(value, 'Subagent');
    if (subagent) attached.add(getIdentity(subagent));
    else if ('items' in value) for (const item of value.items) visitValue(item.value);
    else {
      hasUnknownChildren = true;
      getPossibleValues(value).forEach(visitValue);
    }
  };
  for (const call of calls) {
    const parentCall = matchSdkCall(call, 'Subagent') ?? matchSdkCall(call, 'Agent');
    visitValue(getKeywordValue(parentCall, 'subagents') ?? parentCall?.moreKeywords);
  }
  return { attached, attachedValues: seen, hasUnknownChildren };
}

function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  // A word beside a quote is most likely the subagent's own name.
  for (const [word] of text.matchAll(/(?<!["'\p{ID_Continue}])\p{ID_Continue}+(?!["'\p{ID_Continue}])/gu)) {
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return counts;
}
