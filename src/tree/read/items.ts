/** Extracts the items of list fields, named as the SDK names them. */
import { LineIndex } from '../../python/span';
import type { CallArguments, Value } from '../../python/values';
import type { ItemKind } from '../fields';
import type { FieldItem, Scalar, TreeValue, UnknownFieldValue } from '../model';
import { DEFAULT_TOOL_NAMESPACE, formatToolName, TOOL_ANNOTATIONS } from '../tool-ids';
import { itemSources } from './declarations';
import type { ExtractionContext } from './extraction-context';
import {
  getEffectiveCall,
  getKeywordArguments,
  getKeywordValue,
  getSdkName,
  getUnqualifiedName,
  isClassName,
  matchSdkCall,
  SDK_ASSUMPTIONS,
} from './sdk-calls';
import { getToolParts } from './tool-parts';

export function toScalar(value: Value | undefined): Scalar | undefined {
  switch (value?.kind) {
    case 'none':
      return null;
    case 'bool':
    case 'str':
      return value.value;
    case 'int':
    case 'float':
      // JSON has no infinity.
      return Number.isFinite(value.value) ? value.value : undefined;
    default:
      return undefined;
  }
}

export function readList(context: ExtractionContext, value: Value, kind: ItemKind): TreeValue {
  if (value.kind === 'dict' && kind === 'mcp') {
    if (value.escaped) return context.toUnknown(value.escaped);
    const items = [...value.entries.values()].map(({ key, value: server, node, optional }): FieldItem => {
      if (key.kind !== 'str' || optional)
        return createUnknownItem(context.toUnknown(optional ? server : key));
      const details = readDetails(getEffectiveCall(server), ['url']);
      return recordItemSource({ name: key.value, span: context.toSpan(node), details }, server);
    });
    return {
      kind: 'list',
      items: value.rest ? [...items, createUnknownItem(context.toUnknown(value.rest))] : items,
    };
  }
  if (!('items' in value)) return context.toUnknown(value);
  if (value.escaped) return context.toUnknown(value.escaped);
  const items = value.items.map((item) => readItem(context, item.value, kind));
  if (kind !== 'connector') return { kind: 'list', items };
  return { kind: 'list', items: items.sort((a, b) => Number(a.name === '*') - Number(b.name === '*')) };
}

export function readItem(context: ExtractionContext, value: Value, kind: ItemKind): FieldItem {
  const item =
    (value.kind !== 'unknown' && ITEM_READERS[kind](context, value)) ||
    createUnknownItem(context.toUnknown(value));
  item.span ??= context.toSpan(value.kind === 'instance' ? value.class.origin.name : value.origin);
  return recordItemSource(item, value);
}

function recordItemSource(item: FieldItem, source: Value): FieldItem {
  itemSources.set(item, source);
  return item;
}

function createUnknownItem(unknown: UnknownFieldValue): FieldItem {
  return { name: unknown.expression, unknown };
}

function createNamedItem(
  context: ExtractionContext,
  name: Value | undefined,
  rest?: Omit<FieldItem, 'name'>,
): FieldItem | undefined {
  if (!name) return undefined;
  return name.kind === 'str' ? { name: name.value, ...rest } : createUnknownItem(context.toUnknown(name));
}

function readDetails(call: CallArguments | undefined, keywords: string[]): Record<string, Scalar> {
  const details: Record<string, Scalar> = {};
  for (const keyword of keywords) {
    const value = toScalar(getKeywordValue(call, keyword));
    if (value !== undefined) details[keyword] = value;
  }
  return details;
}

const ITEM_READERS: Record<ItemKind, (context: ExtractionContext, value: Value) => FieldItem | undefined> = {
  tool: readTool,
  hook: readHook,
  connector: readConnector,
  skill: readSkill,
  mcp: () => undefined,
  subagent: (context, value) => {
    const call = matchSdkCall(value, 'Subagent');
    return createNamedItem(context, getKeywordValue(call, 'name') ?? call?.moreKeywords);
  },
};

const TOOL_CONSTRUCTOR = /^(?:(?:client_)?tool(?:\(\))?|(?:Client)?ToolDefinition|(?:Python)?Tool)$/;

function readTool(context: ExtractionContext, value: Value): FieldItem | undefined {
  const { call, options, definition } = getToolParts(value);
  if (call && !TOOL_CONSTRUCTOR.test(getSdkName(call.name) ?? '')) return undefined;
  const { attributes, origin } = definition ?? {};
  const description = toScalar(getKeywordValue(options, 'description') ?? attributes?.get('__doc__'));
  const namespace = getKeywordValue(options, 'namespace') ?? options?.moreKeywords;
  if (namespace && namespace.kind !== 'str') return createUnknownItem(context.toUnknown(namespace));
  const annotations = getKeywordValue(options, 'annotations');
  const tool = createNamedItem(
    context,
    getKeywordValue(options, 'name') ?? options?.moreKeywords ?? attributes?.get('__name__'),
    {
      span: origin && context.toSpan(origin.kind === 'def' ? origin.name : origin),
      details: {
        ...(typeof description === 'string' && { description: description.trim().split('\n', 1)[0] ?? '' }),
        ...readDetails(annotations && getKeywordArguments(annotations), TOOL_ANNOTATIONS),
      },
    },
  );
  if (!tool || tool.unknown || !namespace || namespace.value === DEFAULT_TOOL_NAMESPACE) return tool;
  return {
    ...tool,
    name: formatToolName(namespace.value, tool.name),
    details: { ...tool.details, namespace: namespace.value },
  };
}

function readHook(context: ExtractionContext, value: Value): FieldItem | undefined {
  const call = getEffectiveCall(value);
  const isSdkClass = call && SDK_ASSUMPTIONS.isPure(call.name) && isClassName(call.name);
  if (value.kind !== 'instance' && !isSdkClass) return undefined;
  const name = value.kind === 'instance' ? value.class.name : getUnqualifiedName(call?.name ?? '');
  const keywords = [...(call?.keywords.keys() ?? [])];
  const details = readDetails(call, keywords);
  for (const [key, attribute] of value.kind === 'instance' ? value.attributes : []) {
    const detail = toScalar(attribute);
    if (detail !== undefined) details[key] = detail;
  }
  const hookTools = getKeywordValue(call, 'tools');
  if (!hookTools) return { name, details };
  const tools = readList(context, hookTools, 'tool');
  return {
    name,
    details,
    tools: tools.kind === 'list' ? tools.items : [createUnknownItem(context.toUnknown(hookTools))],
  };
}

export const RUN_AS: readonly string[] = ['auto', 'deployment'];

function readConnector(context: ExtractionContext, value: Value): FieldItem | undefined {
  const call = getEffectiveCall(value);
  if (!call || !SDK_ASSUMPTIONS.isPure(call.name)) return undefined;
  const constructorName = getUnqualifiedName(call.name);
  if (constructorName === 'all_connectors' || constructorName === 'AllConnectors') {
    const exclude = getKeywordValue(call, 'exclude');
    return {
      name: '*',
      details: exclude ? { exclude: context.evaluation.getSourceText(exclude.origin) } : {},
    };
  }
  if (matchSdkCall(value, 'pattern.connector.WebSearch'))
    return { name: 'web_search', details: readDetails(call, ['run_as']) };
  if (constructorName !== 'connector' && constructorName !== 'Connector') return undefined;
  const details = readDetails(call, ['run_as', 'credentials_name', 'auto_auth']);
  if (!getKeywordValue(call, 'run_as') && !call.moreKeywords) details.run_as = 'auto';
  if (details.run_as !== undefined && !RUN_AS.includes(String(details.run_as)))
    return createUnknownItem(context.createUnknown(value, 'its run_as is not one that the SDK accepts'));
  return createNamedItem(context, call.positional[0]?.value ?? getKeywordValue(call, 'name'), { details });
}

function readSkill(context: ExtractionContext, value: Value): FieldItem | undefined {
  if (matchSdkCall(value, 'SandboxWorkspaceSkills')) return { name: 'SandboxWorkspaceSkills' };
  if (matchSdkCall(value, 'all_registry_skills') ?? matchSdkCall(value, 'AllRegistrySkills'))
    return { name: 'AllRegistrySkills' };
  const registrySkill = matchSdkCall(value, 'RegistrySkill');
  if (registrySkill) {
    const id = getKeywordValue(registrySkill, 'id');
    const text = id?.kind === 'call' && id.name === 'uuid.UUID' ? id.positional[0]?.value : id;
    return createNamedItem(context, text, { details: readDetails(registrySkill, ['version']) });
  }
  const call = matchSdkCall(value, 'LocalSkillBundle.from_directory');
  const directory = call?.positional[0]?.value ?? getKeywordValue(call, 'path');
  if (directory?.kind !== 'str' && directory?.kind !== 'path')
    return directory && createUnknownItem(context.toUnknown(directory));

  const entry = context.readDataFile(`${directory.value}/SKILL.md`);
  const frontMatter = entry && /^\s*---.*?[\r\n]---/s.exec(entry.text)?.[0];
  const match = frontMatter && /^name[ \t]*:[ \t]*["']?([\w-]+)["']?[ \t]*(?:#.*)?$/m.exec(frontMatter);
  if (!match)
    return createUnknownItem(context.createUnknown(value, 'the project has no SKILL.md with a name there'));
  const { line } = new LineIndex(entry.text).getPosition(match.index);
  const [start, end] = [match.index, match.index + match[0].length];
  const span = { file: entry.file, start, end, line, column: 0, endLine: line, endColumn: end - start };
  return { name: match[1] ?? '', span };
}
