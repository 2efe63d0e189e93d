/** Rules for names that are undefined in the file or in the SDK. */
import type { Evaluation } from '../../python/evaluation';
import type { Name } from '../../python/syntax/ast';
import type { ExternalCall } from '../../python/values';
import type { ResolvedNode } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getSdkName } from '../read/sdk-calls';
import { collectArgumentValues } from './argument-values';
import type { RuleFinding } from './finding';
import { createFinding, resolveSpan } from './report';
import { findTypoCorrection } from './typo-correction';

/** The SDK names that declarations use. A name that is not a typo of one may belong to a newer SDK. */
const SDK_NAMES =
  `Agent Subagent Harness Builtins SubagentPolicy PermissionPolicy PermissionRule Hook RemoteMCP
  NoSandbox BashkitSandbox MistralSandbox LocalDockerSandbox DangerousLocalSandbox RegistrySkill LocalSkillBundle
  tool Tool connector Connector all_connectors AllConnectors`.split(/\s+/);

export function* checkNames(agent: ResolvedNode): Iterable<RuleFinding> {
  const declaration = getDeclaration(agent.node);
  if (!declaration) return;
  const { call, evaluation } = declaration;
  for (const value of hasPossibleNameErrors(evaluation) ? collectArgumentValues(call) : []) {
    if (value.kind === 'call') yield* checkSdkName(agent, value);
    if (value.kind === 'unknown' && value.cause.kind === 'name')
      yield* checkUndefinedName(agent, value.cause, evaluation);
  }
}

const nameErrorCache = new WeakMap<Evaluation, boolean>();

/** A cheap check that avoids traversing every argument of a valid tree. */
function hasPossibleNameErrors(evaluation: Evaluation): boolean {
  let hasErrors = nameErrorCache.get(evaluation);
  hasErrors ??=
    evaluation.unboundNames.size > 0 ||
    [...new Set(evaluation.calls.map(({ name }) => name))].some(suggestSdkName);
  nameErrorCache.set(evaluation, hasErrors);
  return hasErrors;
}

function suggestSdkName(dottedName: string): string | undefined {
  const name = getSdkName(dottedName);
  return name && /^\w+$/.test(name) && !SDK_NAMES.includes(name)
    ? findTypoCorrection(name, SDK_NAMES)
    : undefined;
}

function* checkSdkName(agent: ResolvedNode, { name, origin }: ExternalCall): Iterable<RuleFinding> {
  const [from = '', to] = [getSdkName(name), suggestSdkName(name)];
  if (!to) return;
  const callee = origin.kind === 'call' ? origin.callee : origin;
  const span = resolveSpan(agent.node, callee);
  const isDirectReference = callee.kind === 'attribute' && callee.name === from;
  const nameSpan = resolveSpan(agent.node, { ...callee, start: callee.end - from.length });
  yield createFinding('undefined-name', agent, span, `The SDK has no ${from}. Did you mean ${to}?`, {
    fixes: isDirectReference
      ? [{ kind: 'respell', title: `Change to ${to}`, span: nameSpan, from, to }]
      : undefined,
  });
}

function* checkUndefinedName(agent: ResolvedNode, name: Name, evaluation: Evaluation): Iterable<RuleFinding> {
  const cause = evaluation.getUndefinedReason(name);
  if (!cause) return;
  const span = resolveSpan(agent.node, name);
  if (cause === 'later') {
    yield createFinding(
      'undefined-name',
      agent,
      span,
      `${name.id} has no value yet. Define it before this line runs.`,
    );
    return;
  }
  const to = findTypoCorrection(name.id, [...(evaluation.getGlobals(name.file)?.keys() ?? [])]);
  yield createFinding(
    'undefined-name',
    agent,
    span,
    `${name.id} is not defined.${to ? ` Did you mean ${to}?` : ''}`,
    {
      fixes: to ? [{ kind: 'respell', title: `Change to ${to}`, span, from: name.id, to }] : undefined,
    },
  );
}
