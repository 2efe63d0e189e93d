/** How the SDK's classes treat their arguments, as far as the evaluator needs to know. */

import { getArgumentValues } from '../python/evaluate/value-factories';
import type { LibraryBehaviour } from '../python/evaluation';
import type { ExternalCall, Value } from '../python/values';
import { getSdkName, SDK_ASSUMPTIONS } from '../tree/read/sdk-calls';
import { getToolParts } from '../tree/read/tool-parts';
import { isRejectedByAnyRelease } from '../tree/rules/constructors';
import { ALL_TARGETS } from '../tree/rules/sdk-target';
import { findToolFunctionViolations } from '../tree/rules/tool-functions';
import { findTypoCorrection } from '../tree/rules/typo-correction';

const TUPLE_KEYWORDS = new Set(['tools', 'hooks', 'skills', 'subagents']);
/** `Subagent` iterates these once to validate them and again to store them. */
const ITERATED_TWICE_KEYWORDS = new Set(['hooks', 'skills', 'connectors']);
const FACTORY_NAME = /^(tool(\(\))?|connector|all_connectors)$/;

export const SDK_BEHAVIOUR: LibraryBehaviour = {
  mayReject(call) {
    const className = getSdkName(call.name) ?? '';
    return /^[A-Z]/.test(className)
      ? !getToolsIfValid(call)
      : FACTORY_NAME.test(className) && mayRejectFactoryCall(call);
  },
  storesAsTuple: (name, keyword) => TUPLE_KEYWORDS.has(keyword) && getSdkName(name) === 'Subagent',
  iteratesTwice: (name, keyword) => ITERATED_TWICE_KEYWORDS.has(keyword) && getSdkName(name) === 'Subagent',
  suggestClassName(name, { keywords }) {
    const sdkName = getSdkName(name);
    if (!sdkName || sdkName === 'Agent' || sdkName === 'Subagent' || !keywords.has('model')) return undefined;
    return findTypoCorrection(sdkName, ['Agent']) && `${name.slice(0, -sdkName.length)}Agent`;
  },
};

/** A tool or connector is certainly accepted when its arguments are known and violate no rule. */
function mayRejectFactoryCall(call: ExternalCall): boolean {
  if (getArgumentValues(call).some(({ kind }) => kind === 'unknown') || isRejectedByAnyRelease(call))
    return true;
  const parts = getToolParts(call);
  const { definition } = parts;
  return (
    definition !== undefined &&
    ALL_TARGETS.some((target) => [...findToolFunctionViolations(parts, definition, target)].length > 0)
  );
}

/** Per class: the required keywords, then the optional ones that this module can validate. */
const SIMPLE_KEYWORDS = new Map(
  Object.entries({
    Agent: ['model', 'name instructions temperature max_iterations tools subagents harness'],
    Subagent: ['name description instructions', 'model temperature max_iterations tools subagents'],
    Harness: ['', 'tools'],
  }).map(([name, lists]) => [name, lists.map((list): string[] => list.match(/\w+/g) ?? [])]),
);

/** The tools of a declaration and its descendants. */
type ToolsByName = Map<string, Value>;

const validationCache = new WeakMap<ExternalCall, ToolsByName | false>();

/**
 * The tools of `call` if it is simple enough that the SDK certainly accepts it, otherwise false. Other
 * declarations are left to the rules, which need a complete tree.
 */
function getToolsIfValid(call: ExternalCall): ToolsByName | false {
  const tools = validationCache.get(call) ?? validateDeclaration(call);
  validationCache.set(call, tools);
  return call.attributes.size === 0 && tools;
}

function validateDeclaration({
  name,
  positional,
  keywords,
  morePositional,
  moreKeywords,
}: ExternalCall): ToolsByName | false {
  const className = getSdkName(name) ?? '';
  const [required, optional] = SIMPLE_KEYWORDS.get(className) ?? [];
  if (!required || !optional || positional.length > 0 || morePositional || moreKeywords) return false;
  if (required.some((keyword) => !keywords.has(keyword))) return false;
  if (keywords.has('harness') && keywords.has('tools')) return false;
  const tools: ToolsByName = new Map();
  for (const [keyword, { value }] of keywords) {
    const isOptional = optional.includes(keyword);
    if (isOptional && className === 'Subagent' && value.kind === 'none') continue;
    if (!(isOptional || required.includes(keyword)) || !isValidKeywordValue(keyword, value, tools))
      return false;
  }
  return tools;
}

/** Also adds the tools in `value` to `tools`. */
function isValidKeywordValue(keyword: string, value: Value, tools: ToolsByName): boolean {
  switch (keyword) {
    case 'temperature':
      return (value.kind === 'int' || value.kind === 'float') && value.value >= 0 && value.value <= 2;
    case 'max_iterations':
      return value.kind === 'int' && value.value > 0;
    case 'harness':
      return isValidDeclaration(value, 'Harness', tools);
    case 'tools':
      return hasDistinctNames(value, (tool) => {
        const name =
          tool.kind === 'call' && getTrimmedText(SDK_ASSUMPTIONS.getImplicitAttribute(tool, 'name'));
        return name && addTool(tools, name, tool) && name;
      });
    case 'subagents':
      return hasDistinctNames(
        value,
        (child) =>
          isValidDeclaration(child, 'Subagent', tools) && getTrimmedText(child.keywords.get('name')?.value),
      );
    default:
      return Boolean(getTrimmedText(value));
  }
}

function isValidDeclaration(value: Value, className: string, tools: ToolsByName): value is ExternalCall {
  const nestedTools = value.kind === 'call' && getSdkName(value.name) === className && getToolsIfValid(value);
  if (!nestedTools) return false;
  for (const [name, tool] of nestedTools) if (!addTool(tools, name, tool)) return false;
  return true;
}

function hasDistinctNames(list: Value, getName: (item: Value) => string | false | undefined): boolean {
  if (!('items' in list)) return false;
  const names = list.items.map((item) => getName(item.value));
  return names.length === 0 || (names.every(Boolean) && new Set(names).size === names.length);
}

/** False when another tool has the name. */
function addTool(tools: ToolsByName, name: string, tool: Value): boolean {
  if (!tools.has(name)) tools.set(name, tool);
  return tools.get(name) === tool;
}

function getTrimmedText(value: Value | string | undefined): string | undefined {
  return typeof value === 'object' && value.kind === 'str' ? value.value.trim() : undefined;
}
