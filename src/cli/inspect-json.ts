import { getRelativePath } from '../project/paths';
import { FIELDS, type FieldId } from '../tree/fields';
import { formatPythonValue } from '../tree/format';
import { isActingAsUser, type ResolvedNode, resolveTree } from '../tree/inherit';
import type { ResolvedField } from '../tree/inherit-fields';
import { isUnattached, type Tree, type TreeValue } from '../tree/model';
import { findUnknown, getDeclaredText } from '../tree/values';

const IDENTITY_FIELDS: FieldId[] = ['name', 'description', 'instructions'];
const SERIALIZED_FIELDS = FIELDS.filter(({ id }) => !IDENTITY_FIELDS.includes(id));
const CHUNK_LENGTH = 1 << 16;

/**
 * Yields the output of `inspect --json` in chunks. It can be far larger than the source, because every
 * sibling that inherits a list of subagents repeats it.
 */
export function* serializeInspection(trees: readonly Tree[], baseDirectory: string): Generator<string> {
  const serializeAgent = createAgentSerializer(baseDirectory);
  let chunk = '';
  const groups = {
    roots: trees.filter((tree) => !isUnattached(tree)),
    unattached: trees.filter(isUnattached),
  };
  for (const [key, group] of Object.entries(groups)) {
    chunk += `${key === 'roots' ? '{' : ','}"${key}":[`;
    for (const tree of group) {
      const { ref, entryPoint, testFile, importable, stale, apiVariant } = tree;
      const header = {
        file: getRelativePath(baseDirectory, ref.file),
        variable: ref.variable,
        entryPoint,
        testFile,
        importable,
        stale,
        spelling: apiVariant,
      };
      chunk += `${tree === group[0] ? '' : ','}\n${serializeOpenObject(header)},"agents":[`;
      for (const agent of resolveTree(tree).nodes) {
        chunk += `${agent.parent ? ',' : ''}\n${serializeAgent(agent)}`;
        if (chunk.length < CHUNK_LENGTH) continue;
        yield chunk;
        chunk = '';
      }
      chunk += ']}';
    }
    chunk += ']';
  }
  yield `${chunk}}\n`;
}

/** An object's JSON without its closing brace. */
function serializeOpenObject(object: object): string {
  return JSON.stringify(object).slice(0, -1);
}

function createAgentSerializer(baseDirectory: string): (agent: ResolvedNode) => string {
  const files = new Map<string, string>();
  // Agents that inherit a field share one object, so its JSON is cached by identity.
  const fieldJsonCaches = new Map(SERIALIZED_FIELDS.map(({ id }) => [id, new Map<ResolvedField, string>()]));
  return (agent) => {
    const { node, path } = agent;
    const file = files.get(node.span.file) ?? getRelativePath(baseDirectory, node.span.file);
    files.set(node.span.file, file);
    const fields = [];
    for (const [id, cache] of fieldJsonCaches) {
      const field = agent.fields[id];
      const json = cache.get(field) ?? `"${id}":${JSON.stringify(toFieldJson(field))}`;
      cache.set(field, json);
      fields.push(json);
    }
    const unknownText = IDENTITY_FIELDS.flatMap((id) => {
      const unknownPart = findUnknown(agent.fields[id].value);
      return unknownPart ? [[id, unknownPart.expression]] : [];
    });
    const header = {
      path,
      name: node.name,
      file,
      line: node.span.line + 1,
      description: getDeclaredText(node, 'description') ?? null,
      instructions: getDeclaredText(node, 'instructions') ?? null,
      ...(node.kind === 'placeholder'
        ? {
            placeholder: true,
            expression: node.unknown?.value.expression,
            reason: node.unknown?.value.reason,
          }
        : unknownText.length > 0 && { expressions: Object.fromEntries(unknownText) }),
      depth: agent.depth,
      outOfReach: agent.exceedsMaxDepth,
      actsAsUser: isActingAsUser(agent) || (findUnknown(agent.fields.connectors.value) ? null : false),
    };
    return `${serializeOpenObject(header)},"fields":{${fields.join(',')}}}`;
  };
}

function toFieldJson({ value, state, from }: ResolvedField): object {
  const unknownPart = findUnknown(value);
  if (!unknownPart) return { value: toValueJson(value), state, from };
  const knownNames =
    value.kind === 'list' ? value.items.flatMap((item) => (item.unknown ? [] : item.name)) : undefined;
  return {
    value: null,
    state,
    from,
    expression: formatPythonValue(value),
    reason: unknownPart.reason,
    branches: unknownPart.branches,
    known: knownNames,
  };
}

function toValueJson(value: TreeValue): unknown {
  if (value.kind === 'scalar') return value.value;
  return value.kind === 'list' ? value.items.map((item) => item.name) : formatPythonValue(value);
}
