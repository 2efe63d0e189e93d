/** Extracts the declared fields of one `Agent(...)` or `Subagent(...)` call. */
import type { OffsetSpan as Offsets } from '../../python/span';
import type { CallArguments, ExternalCall, PassedArgument, Value } from '../../python/values';
import {
  CONTAINERS,
  type DeclarationForm,
  FIELDS,
  type FieldDefinition,
  getKeywordPath,
  type KeywordPath,
} from '../fields';
import type { DeclaredField, SourceSpan, Tree, TreeNode, TreeValue } from '../model';
import { createScalar, omitBranches } from '../values';
import type { ExtractionContext } from './extraction-context';
import { readFieldValue } from './field-values';
import { getKeywordArguments, matchSdkCall } from './sdk-calls';

type DeclarationKind = 'agent' | 'subagent';

/** The fields that each top-level keyword can lead to. */
function indexFieldsByKeyword(
  forms: DeclarationForm[],
): Map<string, { field: FieldDefinition; path: KeywordPath }[]> {
  const routes = new Map<string, { field: FieldDefinition; path: KeywordPath }[]>();
  for (const field of FIELDS) {
    const paths = forms.map((form) => getKeywordPath(field, form)).filter((path) => path !== undefined);
    for (const path of new Map(paths.map((path) => [path.join('.'), path])).values()) {
      routes.set(path[0], [...(routes.get(path[0]) ?? []), { field, path }]);
    }
  }
  return routes;
}

const FIELDS_BY_KEYWORD = {
  agent: indexFieldsByKeyword(['documented', 'rc11']),
  subagent: indexFieldsByKeyword(['subagent']),
};
const VARIANT_KEYWORDS = {
  documented: indexFieldsByKeyword(['documented']),
  rc11: indexFieldsByKeyword(['rc11']),
};

export function readKeywords(
  context: ExtractionContext,
  call: ExternalCall,
  kind: DeclarationKind,
): Pick<TreeNode, 'declaredFields' | 'otherKeywords' | 'unknown'> {
  const declaredFields: TreeNode['declaredFields'] = {};
  const otherKeywords: NonNullable<TreeNode['otherKeywords']> = [];
  for (const [name, argument] of call.keywords) {
    const routes = FIELDS_BY_KEYWORD[kind].get(name);
    if (!routes) otherKeywords.push({ name, keyword: context.toSpan(getKeywordOffsets(argument)) });
    for (const { field, path } of routes ?? []) {
      const declaredField = readNestedField(context, argument, path, 1, field, kind);
      if (declaredField) declaredFields[field.id] = declaredField;
    }
    if (!routes || !Object.hasOwn(CONTAINERS, name)) continue;
    for (const [nestedName, nestedArgument] of getKeywordArguments(argument.value)?.keywords ?? []) {
      if (routes.some(({ path }) => path[1] === nestedName)) continue;
      otherKeywords.push({
        name: nestedName,
        keyword: context.toSpan(getKeywordOffsets(nestedArgument)),
        within: name,
      });
    }
  }
  const result: ReturnType<typeof readKeywords> = { declaredFields };
  if (otherKeywords.length > 0) result.otherKeywords = otherKeywords;
  const unknownKeywords = call.moreKeywords;
  if (unknownKeywords)
    result.unknown = {
      value: context.toUnknown(unknownKeywords),
      span: context.toSpan(unknownKeywords.origin),
    };
  return result;
}

function readNestedField(
  context: ExtractionContext,
  argument: PassedArgument,
  path: KeywordPath,
  depth: number,
  field: FieldDefinition,
  kind: DeclarationKind,
): DeclaredField | undefined {
  const { value } = argument;
  const nextKeyword = path[depth];
  if (nextKeyword === undefined)
    return createDeclaredField(context, argument, readFieldValue(context, value, field, kind === 'agent'));
  if (value.kind === 'none') return undefined;
  if (matchSdkCall(value, 'Builtins.none'))
    return createDeclaredField(context, argument, createScalar(false));
  const container: CallArguments | undefined = getKeywordArguments(value);
  const nestedArgument = container?.keywords.get(nextKeyword);
  if (nestedArgument) return readNestedField(context, nestedArgument, path, depth + 1, field, kind);
  const unknown = container ? container.moreKeywords : value;
  if (!unknown || unknown.kind === 'instance') return undefined;
  // The branches are those of the enclosing object, not of this field.
  const fieldValue = omitBranches(context.toUnknown(unknown));
  return { ...createDeclaredField(context, argument, fieldValue), uncertain: true };
}

function createDeclaredField(
  context: ExtractionContext,
  argument: PassedArgument,
  value: TreeValue,
): DeclaredField {
  const { node } = argument;
  const offsets: Offsets = node.kind === 'argument' || node.kind === 'entry' ? node.value : node;
  const result = {
    value,
    keyword: context.toSpan(getKeywordOffsets(argument)),
    span: context.toSpan(offsets),
  };
  const origin = getExternalOrigin(context, argument.value, offsets);
  return origin ? { ...result, origin, expression: context.evaluation.getSourceText(offsets) } : result;
}

export function getKeywordOffsets({ node }: PassedArgument): Offsets {
  if (node.kind === 'argument' && node.name) {
    return { file: node.file, start: node.start, end: node.start + node.name.length };
  }
  return node.kind === 'entry' ? (node.key ?? node) : node;
}

function getExternalOrigin(
  context: ExtractionContext,
  value: Value,
  offsets: Offsets,
): SourceSpan | undefined {
  if (value.kind === 'str' && value.textFile) {
    return { file: value.textFile, start: 0, end: 0, line: 0, column: 0, endLine: 0, endColumn: 0 };
  }
  const { origin } = value;
  const isInline = origin.file === offsets.file && origin.start >= offsets.start && origin.end <= offsets.end;
  return isInline ? undefined : context.toSpan(origin);
}

export function detectApiVariant(root: ExternalCall): Tree['apiVariant'] {
  for (const name of root.keywords.keys()) {
    if (VARIANT_KEYWORDS.documented.has(name) !== VARIANT_KEYWORDS.rc11.has(name)) {
      return VARIANT_KEYWORDS.rc11.has(name) ? 'rc11' : 'documented';
    }
  }
  // Only `from mistralai.agents import agents` works on every release.
  return /^mistralai\.agents\.\w+$/.test(root.name) ? 'documented' : undefined;
}
