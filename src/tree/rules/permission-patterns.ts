/** The `tools` patterns of permission rules, which match a tool's id: `NAMESPACE.NAME`. */
import type { Value } from '../../python/values';
import type { ResolvedTree } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getKeywordArguments, getKeywordValue } from '../read/sdk-calls';
import { DEFAULT_TOOL_NAMESPACE, getToolId } from '../tool-ids';
import { findUnknown, getListItems } from '../values';
import type { RuleFinding } from './finding';
import { getElements, isGlobMatch } from './permissions';
import { createFinding, quoteText, resolveSpan } from './report';
import type { SdkTarget } from './sdk-target';
import { findTypoCorrection } from './typo-correction';

const getNamespace = (id: string) => id.slice(0, Math.max(id.indexOf('.'), 0));
const getBareName = (id: string) => id.slice(id.indexOf('.') + 1);

function listPatterns(policy: Value) {
  return (getElements(getKeywordValue(getKeywordArguments(policy), 'rules')) ?? [])
    .flatMap((rule) => getElements(getKeywordValue(getKeywordArguments(rule), 'tools')) ?? [])
    .filter((pattern) => pattern.kind === 'str');
}

/** Undefined when the tree may have tools that cannot be read. */
function listToolIds({ nodes }: ResolvedTree): string[] | undefined {
  const isIncomplete = nodes.some(
    ({ node, fields }) =>
      node.unknown || [fields.tools, fields.hooks, fields.guardrails].some(({ value }) => findUnknown(value)),
  );
  if (isIncomplete) return undefined;
  return [...new Set(nodes.flatMap(({ fields }) => getListItems(fields.tools.value).map(getToolId)))];
}

interface Mismatch {
  /** False when the SDK accepts the pattern, and the rule never applies. */
  isRejected: boolean;
  suggestion: string | undefined;
}

/** `toolIds` is undefined when the tree's tools are not all known. */
function findMismatch(
  pattern: string,
  toolIds: string[] | undefined,
  hasHooks: boolean,
): Mismatch | undefined {
  const sameNameId = toolIds?.find((id) => getBareName(id) === getBareName(pattern));
  if (!/[.*?[]/.test(pattern)) return { isRejected: true, suggestion: sameNameId };
  if (!toolIds || pattern.includes('[') || toolIds.some((id) => isGlobMatch(pattern, id))) return undefined;
  const namespace = getNamespace(pattern);
  const namespaceIds = toolIds.filter((id) => getNamespace(id) === namespace);
  // A hook may add tools at run time, so the SDK's rejection is certain only without hooks.
  if (namespaceIds.length > 0)
    return { isRejected: !hasHooks, suggestion: sameNameId ?? findTypoCorrection(pattern, namespaceIds) };
  return namespace === DEFAULT_TOOL_NAMESPACE && sameNameId
    ? { isRejected: false, suggestion: sameNameId }
    : undefined;
}

export function* checkPermissionPatterns(tree: ResolvedTree, target: SdkTarget): Iterable<RuleFinding> {
  const { root, nodes } = tree;
  const policy = getKeywordValue(getDeclaration(root.node)?.call, 'permission_policy');
  const patterns = policy ? listPatterns(policy) : [];
  if (patterns.length === 0 || !target.getRelease().validatesPermissionPatterns) return;
  const toolIds = listToolIds(tree);
  const hasHooks = nodes.some(({ node }) => node.declaredFields.hooks ?? node.declaredFields.guardrails);
  for (const { value: pattern, origin } of patterns) {
    const mismatch = findMismatch(pattern, toolIds, hasHooks);
    if (!mismatch) continue;
    const { isRejected, suggestion } = mismatch;
    const consequence = isRejected ? 'the SDK rejects the policy' : 'it never applies';
    const advice = suggestion ? ` Did you mean ${quoteText(suggestion)}?` : '';
    const message = `${quoteText(pattern)} matches no tool id (NAMESPACE.NAME) in this tree, so ${consequence}.${advice}`;
    const span = resolveSpan(root.node, origin);
    const isLiteral = origin.kind === 'string' && origin.end - origin.start === pattern.length + 2;
    yield createFinding(isRejected ? 'invalid-value' : 'permission-matches-no-tool', root, span, message, {
      field: 'permission_policy',
      fixes:
        suggestion && isLiteral
          ? [{ kind: 'respell', title: `Change to ${suggestion}`, span, from: pattern, to: suggestion }]
          : undefined,
    });
  }
}
