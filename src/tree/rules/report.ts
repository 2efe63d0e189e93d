/** Helpers for creating and locating findings. */

import { truncateToLine } from '../../common/truncate-to-line';
import type { OffsetSpan as Offsets } from '../../python/span';
import type { FieldId } from '../fields';
import type { ResolvedNode } from '../inherit';
import { getDeclaredValue } from '../inherit-fields';
import type { FieldItem, Scalar, SourceSpan, TreeNode } from '../model';
import { getDeclaration } from '../read/declarations';
import { toSourceSpan } from '../read/extraction-context';
import { getListItems, getScalar } from '../values';
import type { Fix, RuleFinding } from './finding';
import { type RuleId, rules } from './table';

type FindingOptions = Partial<Pick<RuleFinding, 'severity' | 'field' | 'fixes' | 'related'>>;

/**
 * `location` is a span, or a list of conflicting fields, of which the last that `agent` declares is reported.
 */
export function createFinding(
  rule: RuleId,
  agent: ResolvedNode,
  location: SourceSpan | readonly FieldId[],
  message: string,
  options?: FindingOptions,
): RuleFinding {
  const resolvedLocation =
    'file' in location ? { span: location } : locateLastDeclaredField(agent.node, location);
  return { rule, severity: rules[rule].severity, message, path: agent.path, ...resolvedLocation, ...options };
}

function locateLastDeclaredField(
  node: TreeNode,
  fields: readonly FieldId[],
): { span: SourceSpan; field?: FieldId } {
  const declaredFields = fields.flatMap((field) => {
    const span = getDeclaredValue(node, field) && getKeywordSpan(node, field);
    return span ? [{ span, field }] : [];
  });
  return declaredFields.sort((a, b) => a.span.start - b.span.start).at(-1) ?? { span: getCalleeSpan(node) };
}

/** For a shared `Builtins(...)`, which is valid by itself, returns the `builtins=` argument that uses it. */
function getKeywordSpan(node: TreeNode, field: FieldId): SourceSpan | undefined {
  const keyword = node.declaredFields[field]?.keyword;
  if (!keyword || !field.startsWith('builtins.')) return keyword;
  const builtinsArgument = getDeclaration(node)?.call.keywords.get('builtins')?.node;
  const isInline =
    builtinsArgument?.file === keyword.file &&
    builtinsArgument.start <= keyword.start &&
    keyword.end <= builtinsArgument.end;
  return builtinsArgument && !isInline ? resolveSpan(node, builtinsArgument) : keyword;
}

/** The span of the callee, such as `agents.Subagent`. */
export function getCalleeSpan(node: TreeNode): SourceSpan {
  const origin = getDeclaration(node)?.call.origin;
  return origin?.kind === 'call' ? resolveSpan(node, origin.callee) : node.span;
}

/** Converts `offsets` to a span, using the evaluation of `node`. */
export function resolveSpan(node: TreeNode, offsets: Offsets): SourceSpan {
  const evaluation = getDeclaration(node)?.evaluation;
  return evaluation ? toSourceSpan(evaluation, offsets) : node.span;
}

/** The location of the ancestor's keyword from which field `id` is inherited, if any. */
export function getInheritedLocation(agent: ResolvedNode, id: FieldId): RuleFinding['related'] {
  const { state, span } = agent.fields[id];
  return state === 'inherited' && span ? [{ span, message: `${id} is inherited from here.` }] : undefined;
}

export function getResolvedScalar(agent: ResolvedNode, id: FieldId): Scalar | undefined {
  return getScalar(agent.fields[id].value);
}

/** Whether the agent declares a known value for `id`. An unknown value may be None, which means unset. */
export function hasDeclaredValue({ node }: ResolvedNode, id: FieldId): boolean {
  const value = getDeclaredValue(node, id);
  return value !== undefined && value.kind !== 'unknown';
}

/** The items that are certainly in one of the agent's lists. */
export function getKnownItems(agent: ResolvedNode, id: FieldId): FieldItem[] {
  return getListItems(agent.fields[id].value).filter((item) => !item.unknown);
}

export function quoteText(text: string): string {
  return `"${truncateToLine(text, 60)}"`;
}

export function quoteAgentName({ node }: ResolvedNode): string {
  return quoteText(node.name);
}

export function createSetFix(
  path: string,
  field: FieldId,
  value: string | number | boolean,
  title: string,
): Fix {
  return { kind: 'edit', title, intent: { kind: 'set', path, field, value } };
}

export function createRemovalFix({ path }: ResolvedNode, field: string): Fix {
  return { kind: 'edit', title: `Remove ${field}`, intent: { kind: 'reset', path, field } };
}
