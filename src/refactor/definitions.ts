/** The tools and hooks that a project defines. */

import { truncateToLine } from '../common/truncate-to-line';
import { getAssignedName, getScopeBindings } from '../python/edit/names';
import { containsRange } from '../python/edit/text-edit';
import type { Evaluation } from '../python/evaluation';
import { isInsideDirectory } from '../python/files';
import type { ClassValue, Value } from '../python/values';
import { ExtractionContext } from '../tree/read/extraction-context';
import { readItem } from '../tree/read/items';
import { getSdkName, matchSdkCall } from '../tree/read/sdk-calls';
import type { ItemDefinition, ItemDefinitions } from './plan';
import type { TreeSnapshot } from './snapshot';

/**
 * Nothing marks an undecorated function as a tool, so those are offered only from the tree's files and files
 * that match this.
 */
const TOOL_FILE_PATTERN = /tool|hook/i;

export function findDefinitions(snapshot: TreeSnapshot): ItemDefinitions {
  const { analyser } = snapshot.project;
  const { projectRoot, files } = snapshot.tree;
  const candidates = analyser.workspace.getCandidates().filter(({ root }) => root === projectRoot);
  const testFiles = new Set(candidates.flatMap(({ file, isTest }) => (isTest ? file : [])));
  const toolFiles = snapshot
    .listPythonFiles()
    .filter(
      (file) =>
        isInsideDirectory(projectRoot, file) && TOOL_FILE_PATTERN.test(file.slice(projectRoot.length)),
    );
  const functionToolFiles = new Set([...files, ...toolFiles]);
  const definitions: ItemDefinitions = { tools: [], hooks: [] };
  for (const file of new Set([...functionToolFiles, ...candidates.map((candidate) => candidate.file)])) {
    if (!file.endsWith('.py') || (testFiles.has(file) && !files.includes(file))) continue;
    const evaluation = analyser.getEvaluation(file);
    const context = new ExtractionContext(evaluation, projectRoot, snapshot);
    const bindings = getScopeBindings(snapshot.getModule(file));
    for (const [variable, value] of evaluation.globals) {
      const node = bindings.get(variable)?.at(-1)?.node;
      if (!node || node.kind === 'import' || node.kind === 'from') continue;
      const addDefinition = (list: ItemDefinition[], name: string, detail: unknown) =>
        list.push({ file, variable, name, detail: typeof detail === 'string' ? truncateToLine(detail) : '' });
      const hook = value.kind === 'instance' ? value.class : value;
      if (hook.kind === 'class' && isHook(hook)) {
        const summary = hook.attributes.get('__doc__');
        if (value !== hook || !hasRequiredArguments(hook))
          addDefinition(definitions.hooks, hook.name, summary?.kind === 'str' && summary.value);
        continue;
      }
      const isFunctionTool =
        functionToolFiles.has(file) &&
        isUndecoratedTool(variable, value, evaluation) &&
        snapshot.release.acceptsPlainFunctionTools;
      const tool = isFunctionTool || value.kind === 'call' ? readItem(context, value, 'tool') : undefined;
      if (tool && !tool.unknown) addDefinition(definitions.tools, tool.name, tool.details?.description);
    }
  }
  return definitions;
}

function isUndecoratedTool(variable: string, value: Value, { calls }: Evaluation): boolean {
  if (value.kind !== 'function' || variable.startsWith('_') || variable === 'main') return false;
  const { origin } = value;
  const createsAgents = calls.some(
    (call) =>
      (matchSdkCall(call, 'Subagent') ?? matchSdkCall(call, 'Agent')) &&
      call.origin.file === origin.file &&
      containsRange(origin, call.origin),
  );
  return !createsAgents && value.attributes.get('__doc__')?.kind === 'str';
}

const isHook = ({ ancestors }: ClassValue) =>
  ancestors.some((base) => base.kind === 'external' && getSdkName(base.name) === 'Hook');

export function hasRequiredArguments(hook: ClassValue): boolean {
  return [hook, ...hook.ancestors].some(
    (type) =>
      type.kind === 'class' &&
      type.origin.body.some((member) =>
        member.kind === 'def'
          ? member.name.id === '__init__' &&
            member.parameters
              .slice(1)
              .some((parameter) => !parameter.default && !parameter.mode.startsWith('*'))
          : member.kind === 'assignment' && getAssignedName(member) && !member.value,
      ),
  );
}
