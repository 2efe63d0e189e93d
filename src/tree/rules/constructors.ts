/** The SDK's constructors inside a declaration: connectors, tools, sandboxes, policies and the like. */
import type { Evaluation } from '../../python/evaluation';
import type { ExternalCall, Value } from '../../python/values';
import type { ResolvedNode, ResolvedTree } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getKeywordValue, getSdkName } from '../read/sdk-calls';
import { collectArgumentValues } from './argument-values';
import { checkArguments, checkDictArguments, type Violation } from './arguments';
import type { RuleFinding } from './finding';
import { createFinding, resolveSpan } from './report';
import { ALL_TARGETS, type SdkTarget } from './sdk-target';
import { getSignature } from './signatures';

export function* checkConstructors({ root, nodes }: ResolvedTree, target: SdkTarget): Iterable<RuleFinding> {
  const declaration = getDeclaration(root.node);
  if (!declaration) return;
  const policy = getKeywordValue(declaration.call, 'permission_policy');
  if (policy?.kind === 'dict') {
    for (const violation of checkDictArguments(policy, 'PermissionPolicy', target))
      yield convertViolation(root, violation);
  }
  const invalidCalls = findInvalidCalls(declaration.evaluation);
  for (const agent of invalidCalls.size > 0 ? nodes : []) {
    const call = getDeclaration(agent.node)?.call;
    for (const part of call ? collectArgumentValues(call) : []) {
      const constructorCall = part.kind === 'call' ? part : getHookCall(part);
      if (!constructorCall || !invalidCalls.has(constructorCall)) continue;
      if (constructorCall !== part && target.getRelease().hooksAreModels) continue;
      for (const violation of checkCall(constructorCall, target)) yield convertViolation(agent, violation);
    }
  }
}

function getHookCall(value: Value): ExternalCall | undefined {
  const call = value.kind === 'instance' ? value.baseCall : undefined;
  return call && getSdkName(call.name) === 'Hook' ? call : undefined;
}

const invalidCallCache = new WeakMap<Evaluation, ReadonlySet<ExternalCall>>();

/** The calls that some release rejects. If there are none, the traversal of all arguments is skipped. */
function findInvalidCalls(evaluation: Evaluation): ReadonlySet<ExternalCall> {
  const invalidCalls =
    invalidCallCache.get(evaluation) ?? new Set(evaluation.calls.filter(isRejectedByAnyRelease));
  invalidCallCache.set(evaluation, invalidCalls);
  return invalidCalls;
}

export function isRejectedByAnyRelease(call: ExternalCall): boolean {
  return ALL_TARGETS.some((target) => checkCall(call, target).length > 0);
}

function checkCall(call: ExternalCall, target: SdkTarget): Violation[] {
  const { name, origin } = call;
  const signature = getSignature(name, target.getRelease().id);
  return signature
    ? checkArguments(call, origin.kind === 'call' ? origin.callee : origin, signature, target)
    : [];
}

function convertViolation(
  agent: ResolvedNode,
  { rule, offsets, message, severity = 'error', typo }: Violation,
): RuleFinding {
  const span = resolveSpan(agent.node, offsets);
  const fixes: RuleFinding['fixes'] = typo && [
    { kind: 'respell', title: `Change to ${typo.to}`, span, ...typo },
  ];
  return createFinding(rule, agent, span, message, { severity, fixes });
}
