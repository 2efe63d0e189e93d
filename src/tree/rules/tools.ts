/** Rules for what the tools of a tree share: names and module globals. */

import { groupBy } from '../../common/group-by';
import type { GlobalUse } from '../../python/evaluation';
import { isDefinedLocally, type ResolvedNode, type ResolvedTree } from '../inherit';
import { getDeclaredValue } from '../inherit-fields';
import type { FieldItem } from '../model';
import { getDeclaration, getItemSource } from '../read/declarations';
import { getKeywordValue, matchSdkCall } from '../read/sdk-calls';
import { getToolParts } from '../read/tool-parts';
import type { RuleFinding } from './finding';
import {
  createFinding,
  getKnownItems,
  hasDeclaredValue,
  quoteAgentName,
  quoteText,
  resolveSpan,
} from './report';
import type { SdkTarget } from './sdk-target';
import { checkToolFunction } from './tool-functions';

interface ToolUsage {
  agent: ResolvedNode;
  tool: FieldItem;
}

function getToolDefinition(tool: FieldItem) {
  const source = getItemSource(tool);
  const { handler, options } = getToolParts(source);
  return { source, handler, schema: getKeywordValue(options, 'input_schema') };
}

/**
 * The SDK treats two wrappers as one tool only if they wrap the same function, or none, with the same schema.
 */
function isDifferentTool(a: FieldItem, b: FieldItem): boolean {
  const [first, other] = [getToolDefinition(a), getToolDefinition(b)];
  if (!first.source || !other.source || first.source === other.source) return false;
  if (first.handler?.kind !== 'function' || other.handler?.kind !== 'function') return false;
  return first.handler !== other.handler || !first.schema || !other.schema;
}

export function* checkTools({ nodes }: ResolvedTree, target: SdkTarget): Iterable<RuleFinding> {
  const usages = nodes
    .filter((agent) => isDefinedLocally(agent, 'tools'))
    .flatMap((agent) => getKnownItems(agent, 'tools').map((tool) => ({ agent, tool })));
  for (const sameNameUsages of groupBy(usages, ({ tool }) => tool.name).values()) {
    yield* checkToolFunction(sameNameUsages[0].agent, sameNameUsages[0].tool, target);
    yield* checkDuplicateName(sameNameUsages);
  }
  yield* checkGlobals(usages);
  for (const agent of nodes) {
    yield* checkMcpNamespaces(agent, target);
    if (agent.node.kind !== 'subagent' || !hasDeclaredValue(agent, 'hooks')) continue;
    const hook = getKnownItems(agent, 'hooks').find(({ tools }) => tools?.some((tool) => !tool.unknown));
    if (!hook || getDeclaredValue(agent.node, 'tools') || agent.node.unknown) continue;
    const message = `The hook ${hook.name} brings tools, so ${quoteAgentName(agent)} must set tools too: an inherited list cannot take more.`;
    yield createFinding('hook-tools-without-tools', agent, ['hooks'], message);
  }
}

/** The namespace of an MCP source's tools, normalized as the runtime does, or undefined if it is unknown. */
function getMcpNamespace(server: FieldItem): string | undefined {
  const call = matchSdkCall(getItemSource(server), 'RemoteMCP');
  const namespace = getKeywordValue(call, 'namespace');
  if (!call || call.moreKeywords || (namespace && namespace.kind !== 'str')) return undefined;
  return (namespace?.value || server.name).replace(/[^\w$]/gu, '_').replace(/^\d/, '_$&');
}

function* checkMcpNamespaces(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  if (!hasDeclaredValue(agent, 'mcps') || !hasDeclaredValue(agent, 'tools')) return;
  for (const server of getKnownItems(agent, 'mcps')) {
    const namespace = getMcpNamespace(server);
    const tool =
      namespace && getKnownItems(agent, 'tools').find(({ details }) => details?.namespace === namespace);
    // The pre-release rejects `namespace=` itself.
    if (!tool || target.getRelease().id === 'rc11') continue;
    const message = `The tool ${quoteText(tool.name)} is in the namespace of the MCP source ${quoteText(server.name)}. Give one of them another namespace.`;
    yield createFinding('invalid-value', agent, ['tools', 'mcps'], message);
  }
}

function* checkDuplicateName([first, ...others]: [ToolUsage, ...ToolUsage[]]): Iterable<RuleFinding> {
  let previous = first;
  for (const usage of others) {
    const { agent, tool } = usage;
    if (isDifferentTool(first.tool, tool)) {
      const isSameFunction = getToolDefinition(tool).handler === getToolDefinition(first.tool).handler;
      const locationText = first.agent === agent ? 'in this list' : `on ${quoteAgentName(first.agent)}`;
      const advice = isSameFunction ? 'Wrap the function once, and share the result.' : 'Rename one of them.';
      const message = `A different tool ${locationText} is also named ${quoteText(tool.name)}, and the whole tree shares one set of names. ${advice}`;
      const related = [first.tool, tool].flatMap(({ span }) =>
        span ? [{ span, message: 'One is defined here.' }] : [],
      );
      yield createFinding('duplicate-tool-name', agent, ['tools'], message, { related });
    } else if (previous.agent === agent) {
      yield createFinding(
        'tool-listed-twice',
        agent,
        ['tools'],
        `The tool ${quoteText(tool.name)} is listed twice.`,
      );
    }
    previous = usage;
  }
}

/** Reports a tool that modifies a global which a different tool of another agent uses. */
function* checkGlobals(usages: ToolUsage[]): Iterable<RuleFinding> {
  const globalAccesses = [...groupBy(usages, ({ tool }) => getToolDefinition(tool).handler)].flatMap(
    ([handler, handlerUsages]) => {
      const evaluation = getDeclaration(handlerUsages[0].agent.node)?.evaluation;
      const uses = handler?.kind === 'function' ? (evaluation?.findGlobalUses(handler) ?? []) : [];
      return uses.map((toolUse) => ({ use: toolUse, handler, handlerUsages }));
    },
  );
  const reboundVariables = new Set(
    globalAccesses.filter(({ use }) => use.access === 'rebinds').map(({ use }) => getVariableKey(use)),
  );
  const getStateKey = (use: GlobalUse) =>
    reboundVariables.has(getVariableKey(use)) ? getVariableKey(use) : use.value;
  for (const group of groupBy(globalAccesses, ({ use }) => getStateKey(use)).values()) {
    for (const writer of group.filter(({ use }) => use.access !== 'reads')) {
      const pair = group
        .filter(({ handler }) => handler !== writer.handler)
        .map(({ handlerUsages }) => findCrossAgentPair(writer.handlerUsages, handlerUsages))
        .find((candidatePair) => candidatePair !== undefined);
      if (!pair) continue;
      const [{ agent, tool }, other] = pair;
      const message = `${quoteText(tool.name)}, a tool of ${quoteAgentName(agent)}, changes ${writer.use.name}, which ${quoteText(other.tool.name)} of ${quoteAgentName(other.agent)} also uses. Once deployed they may run in different processes: keep it in the sandbox or in outside storage.`;
      yield createFinding('shared-mutable-global', agent, resolveSpan(agent.node, writer.use.span), message, {
        field: 'tools',
      });
      break;
    }
  }
}

function getVariableKey({ file, name }: GlobalUse): string {
  return `${file}:${name}`;
}

function findCrossAgentPair(
  writerUsages: ToolUsage[],
  otherUsages: ToolUsage[],
): [ToolUsage, ToolUsage] | undefined {
  for (const first of writerUsages) {
    const other = otherUsages.find(({ agent }) => agent !== first.agent);
    if (other) return [first, other];
  }
  return undefined;
}
