import { resolveTree } from '../inherit';
import type { Tree } from '../model';
import { type AccountModel, checkAccountModels } from './account-models';
import { checkApiVariant, checkNumberTypes, checkResponseFormat, checkRootValues } from './api-variant';
import { checkBuiltins } from './builtins';
import { checkCompaction } from './compaction';
import { checkConnectors } from './connectors';
import { checkConstructors } from './constructors';
import { addTestFileSuffix } from './deduplicate';
import { applyExceptionHandling } from './exceptions';
import type { RuleFinding } from './finding';
import { checkKeywords, type InstalledSdk } from './keywords';
import { checkLimits } from './limits';
import { checkModelSettings } from './model-settings';
import { checkNames } from './names';
import { checkOverrides } from './overrides';
import { checkPermissionPatterns } from './permission-patterns';
import { checkPermissions } from './permissions';
import { checkRanges } from './ranges';
import { checkReachability } from './reachability';
import { checkNetwork, checkSandbox } from './sandbox';
import { createSdkTarget } from './sdk-target';
import { checkTools } from './tools';
import { checkTypes } from './types';

/**
 * All findings of `tree`, including suppressed ones. An unknown value never causes a finding. `findSdk` is
 * called only when a likely error needs confirmation.
 */
export function checkTree(
  tree: Tree,
  findSdk: () => InstalledSdk | undefined = () => undefined,
  models?: readonly AccountModel[],
): RuleFinding[] {
  const resolvedTree = resolveTree(tree);
  const target = createSdkTarget(tree, findSdk);
  const agentFindings: RuleFinding[] = [];
  const addFindings = (findings: Iterable<RuleFinding>) => {
    for (const finding of findings) agentFindings.push(finding);
  };
  for (const agent of resolvedTree.nodes) {
    if (agent.node.kind === 'placeholder') continue;
    addFindings(checkKeywords(agent, target.getSdk));
    addFindings(checkNames(agent));
    addFindings(checkLimits(agent));
    addFindings(checkTypes(agent, target));
    addFindings(checkRanges(agent));
    addFindings(checkCompaction(agent, target));
    addFindings(checkNumberTypes(agent, target));
    addFindings(checkModelSettings(agent, target));
    addFindings(checkBuiltins(agent));
    addFindings(checkSandbox(agent, target));
    addFindings(checkConnectors(agent));
  }
  const findings = applyExceptionHandling(resolvedTree, tree.entryPoint, [
    ...agentFindings,
    ...checkConstructors(resolvedTree, target),
    ...checkApiVariant(resolvedTree, target),
    ...checkResponseFormat(resolvedTree.root),
    ...checkRootValues(resolvedTree.root, target),
    ...checkPermissions(resolvedTree.root),
    ...checkPermissionPatterns(resolvedTree, target),
    ...checkNetwork(resolvedTree.root),
    ...checkReachability(resolvedTree),
    ...checkTools(resolvedTree, target),
    ...checkOverrides(resolvedTree),
    ...checkAccountModels(resolvedTree, models),
  ]);
  return addTestFileSuffix(tree, findings);
}
