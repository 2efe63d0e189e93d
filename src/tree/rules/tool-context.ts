/** The `ToolCallbackContext` parameter of a tool function, which the SDK finds by its annotation. */
import type { Scope } from '../../python/evaluate/scope';
import type { Expression, Parameter } from '../../python/syntax/ast';
import type { Value } from '../../python/values';
import { getSdkName } from '../read/sdk-calls';

const TOOL_CONTEXT = 'ToolCallbackContext';
const CONTEXT_CLASS = /^(Tool|Hook|Sandbox)?CallbackContext$/;
const BUILTIN_TYPE = /^(str|int|float|bool|bytes|list|tuple|set|dict)$/;

/** Undefined unless `annotation` is a name, or a dotted name, that `scope` resolves. */
function resolveAnnotation(annotation: Expression | undefined, scope: Scope): Value | undefined {
  if (annotation?.kind === 'name') return scope.lookUpName(annotation.id);
  if (annotation?.kind !== 'attribute') return undefined;
  const owner = resolveAnnotation(annotation.object, scope);
  if (owner?.kind === 'module') return owner.scope.lookUpName(annotation.name);
  return owner?.kind === 'external' ? { ...owner, name: `${owner.name}.${annotation.name}` } : undefined;
}

/** True also when the annotation cannot be resolved, since it may be an alias of the context class. */
export function mayBeToolContext({ mode, annotation }: Parameter, scope: Scope): boolean {
  if (mode !== 'positional' || !annotation) return false;
  const type = resolveAnnotation(annotation, scope);
  if (!type) return annotation.kind !== 'name' || !BUILTIN_TYPE.test(annotation.id);
  return type.kind !== 'class';
}

/** Why the SDK rejects the parameter at `index`, if it is annotated with a context class. */
export function findContextViolation(parameter: Parameter, index: number, scope: Scope): string | undefined {
  const { name, mode, annotation } = parameter;
  const type = resolveAnnotation(annotation, scope);
  const className = type?.kind === 'external' ? (getSdkName(type.name) ?? '') : '';
  if (!CONTEXT_CLASS.test(className)) return undefined;
  const example = `(${name}: agents.${TOOL_CONTEXT}, /, ...)`;
  if (className !== TOOL_CONTEXT) return `cannot take a ${className}. Declare its context as ${example}.`;
  if (index === 0 && mode === 'positional') return undefined;
  return `must take ${name} as its first, positional-only parameter: ${example}.`;
}
