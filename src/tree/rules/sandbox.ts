/** Rules for features that require a sandbox, and for escalation of sandbox access. */
import type { Evaluation } from '../../python/evaluation';
import type { ExternalCall } from '../../python/values';
import type { ResolvedNode } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getKeywordValue, getSdkName, matchSdkCall } from '../read/sdk-calls';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import { canStartSiblings } from './reachability';
import {
  createFinding,
  createRemovalFix,
  getKnownItems,
  getResolvedScalar,
  hasDeclaredValue,
  quoteAgentName,
  resolveSpan,
} from './report';
import type { SdkTarget } from './sdk-target';

const ACCESS_LEVELS: readonly unknown[] = ['none', 'files', 'full'];

/** The index in `ACCESS_LEVELS`, or -1 when the level is unknown. */
function getAccessLevel(agent: ResolvedNode): number {
  return ACCESS_LEVELS.indexOf(getResolvedScalar(agent, 'sandbox_access'));
}

function hasSandbox({ fields }: ResolvedNode): boolean | undefined {
  const { value } = fields.environment;
  if (value.kind === 'object') return value.type !== 'NoSandbox';
  return getScalar(value) === null ? false : undefined;
}

/** Calls such as `to_workflow(harness=...)` replace the root's harness, and so may add a sandbox. */
function isHarnessReplaced({ node }: ResolvedNode): boolean {
  const evaluation = getDeclaration(node)?.evaluation;
  if (!evaluation) return false;
  const isReplaced = harnessReplacementCache.get(evaluation) ?? evaluation.calls.some(isHarnessReplacement);
  harnessReplacementCache.set(evaluation, isReplaced);
  return isReplaced;
}

const harnessReplacementCache = new WeakMap<Evaluation, boolean>();
const isHarnessReplacement = ({ name, keywords }: ExternalCall) =>
  name.includes('.Agent().') && (keywords.has('harness') || keywords.has('environment'));

export function* checkSandbox(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  const { parent } = agent;
  const sandbox = hasSandbox(agent);
  const level = parent && hasDeclaredValue(agent, 'sandbox_access') ? getAccessLevel(agent) : -1;
  if (sandbox === false) {
    if (isHarnessReplaced(agent)) return;
    if (level > 0) {
      const message = `${quoteAgentName(agent)} asks for "${ACCESS_LEVELS[level]}" access, but the root has no sandbox. Give the root one, such as BashkitSandbox().`;
      yield createFinding('sandbox-access-without-sandbox', agent, ['sandbox_access'], message, {
        fixes: [createRemovalFix(agent, 'sandbox_access')],
      });
    }
    if (hasDeclaredValue(agent, 'skills') && getKnownItems(agent, 'skills').length > 0) {
      const message =
        'Skills are served as files, and the root has no sandbox to hold them. Give it one, such as BashkitSandbox().';
      yield createFinding('skills-without-sandbox', agent, ['skills'], message);
    }
    return;
  }
  if (sandbox && level === 0 && !target.getRelease().acceptsNoAccessInSandbox) {
    const message = `${quoteAgentName(agent)} cannot start on the pre-release SDK that this tree is written for, which rejects "none" inside a sandbox.`;
    yield createFinding('cannot-start', agent, ['sandbox_access'], message);
  }
  if (parent && getAccessLevel(parent) >= 0 && level > getAccessLevel(parent)) {
    const message = `${quoteAgentName(agent)} has "${ACCESS_LEVELS[level]}" sandbox access, more than the "${ACCESS_LEVELS[getAccessLevel(parent)]}" of ${quoteAgentName(parent)}, which gains it by delegating.`;
    yield createFinding('sandbox-access-above-parent', agent, ['sandbox_access'], message, {
      fixes: [createRemovalFix(agent, 'sandbox_access')],
    });
  }
  if (sandbox) yield* checkSiblings(agent);
}

/** The built-in sandboxes that cannot filter by host name. */
const NO_HOST_FILTER = /^(Mistral|LocalDocker|DangerousLocal)Sandbox$/;

export function* checkNetwork(root: ResolvedNode): Iterable<RuleFinding> {
  const sandbox = getKeywordValue(getDeclaration(root.node)?.call, 'environment');
  if (sandbox?.kind !== 'call') return;
  const className = getSdkName(sandbox.name) ?? '';
  const network = sandbox.keywords.get('network');
  if (!network || !NO_HOST_FILTER.test(className) || !matchSdkCall(network.value, 'Network.allow')) return;
  const message = `${className} cannot enforce Network.allow(). Use BashkitSandbox, or another network.`;
  yield createFinding('invalid-value', root, resolveSpan(root.node, network.node), message, {
    field: 'environment',
  });
}

/**
 * A sibling without `sandbox_access` inherits its starter's level, so only an explicit level can escalate.
 */
function* checkSiblings({ children }: ResolvedNode): Iterable<RuleFinding> {
  const explicitChildren = children.filter(
    (child) => hasDeclaredValue(child, 'sandbox_access') && getAccessLevel(child) >= 0,
  );
  const mostPrivileged = explicitChildren.toSorted((a, b) => getAccessLevel(b) - getAccessLevel(a))[0];
  for (const child of explicitChildren) {
    if (
      !mostPrivileged ||
      getAccessLevel(child) >= getAccessLevel(mostPrivileged) ||
      !canStartSiblings(child)
    )
      continue;
    const message = `${quoteAgentName(child)} is limited to "${ACCESS_LEVELS[getAccessLevel(child)]}", but it can start its sibling ${quoteAgentName(mostPrivileged)}, which has "${ACCESS_LEVELS[getAccessLevel(mostPrivileged)]}" access.`;
    const intent = { kind: 'clear', path: child.path, field: 'subagents' } as const;
    yield createFinding('sandbox-access-above-parent', child, ['sandbox_access'], message, {
      fixes: [{ kind: 'edit', title: 'Add subagents=[]', intent }],
    });
  }
}
