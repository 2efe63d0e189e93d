/** Rules for functions that the SDK cannot convert to a tool. */
import { getMro } from '../../python/evaluate/class-hierarchy';
import type { Scope } from '../../python/evaluate/scope';
import type { Parameter, SyntaxNode } from '../../python/syntax/ast';
import type { FunctionValue, Value } from '../../python/values';
import type { ResolvedNode } from '../inherit';
import type { FieldItem } from '../model';
import { getItemSource } from '../read/declarations';
import { getKeywordValue, getSdkName } from '../read/sdk-calls';
import { getToolParts, type ToolParts } from '../read/tool-parts';
import type { RuleFinding } from './finding';
import { createFinding, quoteText, resolveSpan } from './report';
import type { SdkTarget } from './sdk-target';
import { findContextViolation, mayBeToolContext } from './tool-context';

export function* checkToolFunction(
  agent: ResolvedNode,
  tool: FieldItem,
  target: SdkTarget,
): Iterable<RuleFinding> {
  const parts = getToolParts(getItemSource(tool));
  // The client application executes a client tool, so its function is never called.
  if (!parts.definition || /^client/i.test(getSdkName(parts.call?.name ?? '') ?? '')) return;
  for (const [node, violation] of findToolFunctionViolations(parts, parts.definition, target)) {
    const message = `The tool ${quoteText(tool.name)} ${violation}`;
    yield createFinding('invalid-tool', agent, resolveSpan(agent.node, node), message, { field: 'tools' });
  }
}

export function* findToolFunctionViolations(
  { options }: ToolParts,
  handler: FunctionValue,
  target: SdkTarget,
): Iterable<[SyntaxNode, string]> {
  const chain = getWrapperChain(handler);
  if (!chain) return;
  const { origin, closure } = chain.at(-1) ?? handler;
  const nameNode = origin.kind === 'def' ? origin.name : origin;
  const hasAttribute = (name: string) => chain.some(({ attributes }) => attributes.has(name));
  const hasOption = (keyword: string) => getKeywordValue(options, keyword) ?? options?.moreKeywords;
  if (isNested(closure, nameNode.kind === 'name' ? nameNode.id : '') && !hasAttribute('__qualname__')) {
    yield [nameNode, 'must be a function at the top of its module, not inside a function or a class.'];
    return;
  }
  const docstring = handler.attributes.get('__doc__');
  if (
    !hasOption('description') &&
    (docstring?.kind === 'none' || (docstring?.kind === 'str' && !docstring.value.trim()))
  ) {
    yield [nameNode, 'needs a description. Give its function a docstring.'];
  }
  if (hasAttribute('__signature__') || hasAttribute('__annotations__')) return;
  const isSupplied = ({ name }: Parameter) =>
    /^(ctx|state)$/.test(name) && (hasOption('ctx_schema') || hasOption('snapshot_type'));
  for (const [index, parameter] of origin.parameters.entries()) {
    const violation = findContextViolation(parameter, index, closure);
    if (!violation) continue;
    yield [parameter, violation];
    return;
  }
  const isContext = (parameter: Parameter, index: number) =>
    index === 0 && mayBeToolContext(parameter, closure) && target.getRelease().supportsToolContext;
  const parameters = origin.parameters.filter(
    (parameter, index) => !isSupplied(parameter) && !isContext(parameter, index),
  );
  if (!hasOption('input_schema')) {
    for (const parameter of parameters) {
      const violation = findParameterViolation(parameter, closure);
      if (violation) yield [parameter, violation];
    }
    return;
  }
  if (getKeywordValue(options, 'input_schema')?.kind !== 'class') return;
  const hasArgs = parameters.some(({ name }) => name === 'args');
  const extraParameter = parameters.find(
    (parameter) => parameter.name !== 'args' && !mayBeSessionInput(parameter),
  );
  if (hasArgs && !extraParameter) return;
  yield hasArgs && extraParameter
    ? [
        extraParameter,
        `has an input_schema, so all its arguments come in args, and it cannot take ${extraParameter.name}.`,
      ]
    : [nameNode, 'has an input_schema, so its function must take it as a parameter named args.'];
}

/** `handler`, followed by its `__wrapped__` chain. Undefined when a link is unknown. */
function getWrapperChain(handler: FunctionValue): FunctionValue[] | undefined {
  const chain = new Set([handler]);
  for (const { attributes } of chain) {
    const wrapped = attributes.get('__wrapped__');
    if (wrapped?.kind === 'function') chain.add(wrapped);
    else if (wrapped) return undefined;
  }
  return [...chain];
}

function isNested(scope: Scope | undefined, name: string): boolean {
  if (scope?.kind === 'comprehension') return isNested(scope.parent, name);
  return scope?.kind !== 'module' && !scope?.redirectedNames?.has(name);
}

function findParameterViolation(parameter: Parameter, scope: Scope): string | undefined {
  const { name, mode, annotation } = parameter;
  if (mode === '*' || mode === '**') return `cannot take ${mode}${name}. Declare each argument by name.`;
  if (mode === 'positional') return `gets its arguments by keyword, so ${name} cannot be positional-only.`;
  if (!annotation) return `needs a type on ${name}, so that the model knows what to pass.`;
  if (name.startsWith('_') && !mayBeSessionInput(parameter))
    return `cannot have a parameter that starts with an underscore, as ${name} does.`;
  const type = annotation.kind === 'name' && !parameter.default ? scope.lookUpName(annotation.id) : undefined;
  if (type?.kind !== 'class' || !getMro(type).every(hasNoSchema)) return undefined;
  return `cannot take ${name}: the model can only pass data, and ${type.name} is neither a Pydantic class nor a dataclass.`;
}

/**
 * A session input has `agents.Depends()` in its default or type. The model does not pass it, so any name is
 * valid.
 */
function mayBeSessionInput({ annotation, default: value }: Parameter): boolean {
  const hasPrimitiveType =
    !annotation || (annotation.kind === 'name' && /^(str|int|float|bool)$/.test(annotation.id));
  return !hasPrimitiveType || (value !== undefined && !/^(constant|number|string)$/.test(value.kind));
}

function hasNoSchema(type: Value): boolean {
  if (type.kind !== 'class' || type.fields || type.origin.decorators.length > 0) return false;
  return ![...type.attributes.keys()].some((name) => name.startsWith('__get_'));
}
