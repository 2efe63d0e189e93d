import type { Value } from '../../python/values';
import type { ResolvedNode } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getKeywordArguments, getKeywordValue } from '../read/sdk-calls';
import type { RuleFinding } from './finding';
import {
  createFinding,
  createRemovalFix,
  getKnownItems,
  getResolvedScalar,
  hasDeclaredValue,
} from './report';

const SPAWN_TOOL_ID = 'agents.spawn';

export function* checkPermissions(root: ResolvedNode): Iterable<RuleFinding> {
  const mode = getResolvedScalar(root, 'permission_mode');
  const hasPolicy = hasDeclaredValue(root, 'permission_policy');
  if (hasPolicy && (mode === 'ask' || mode === 'deny')) {
    const message = `A permission_policy cannot be combined with permission_mode="${mode}". Make "${mode}" the policy's default instead.`;
    const policy = root.fields.permission_policy.value;
    const isAlreadyDefault =
      policy.kind === 'object' &&
      policy.fields.default?.kind === 'scalar' &&
      policy.fields.default.value === mode;
    yield createFinding(
      'permission-policy-with-mode',
      root,
      ['permission_mode', 'permission_policy'],
      message,
      {
        fixes: isAlreadyDefault ? [createRemovalFix(root, 'permission_mode')] : undefined,
      },
    );
    return;
  }
  if (getKnownItems(root, 'subagents').length === 0) return;
  if (mode === 'deny') {
    const message = `permission_mode="deny" denies ${SPAWN_TOOL_ID} too, so no subagent can be started.`;
    yield createFinding('spawn-always-denied', root, ['permission_mode'], message);
  } else if (
    hasPolicy &&
    isSpawnDenied(getKeywordValue(getDeclaration(root.node)?.call, 'permission_policy'))
  ) {
    const message = `This policy always denies ${SPAWN_TOOL_ID}, so no subagent can be started. Put a rule that allows it before the first that matches it.`;
    yield createFinding('spawn-always-denied', root, ['permission_policy'], message);
  }
}

/** The first matching rule decides, as in the runtime. False if a relevant value is unknown. */
function isSpawnDenied(policy: Value | undefined): boolean {
  const settings = policy && getKeywordArguments(policy);
  const rules = getElements(getKeywordValue(settings, 'rules'));
  if (!settings || settings.moreKeywords || !rules) return false;
  for (const rule of rules.map(getKeywordArguments)) {
    const [tools, denied, allowed, sensitive] = ['tools', 'denylist', 'allowlist', 'sensitive'].map((key) =>
      getPatterns(getKeywordValue(rule, key)),
    );
    if (!rule || rule.moreKeywords || !tools) return false;
    // Character classes are rare in tool patterns and are not evaluated.
    if (tools.some((pattern) => pattern.includes('['))) return false;
    if (!tools.some((pattern) => isGlobMatch(pattern, SPAWN_TOOL_ID))) continue;
    if (denied?.some((pattern) => /^\*+$/.test(pattern))) return true;
    return (
      allowed?.length === 0 &&
      sensitive?.length === 0 &&
      getString(getKeywordValue(rule, 'decision')) === 'deny'
    );
  }
  return getString(getKeywordValue(settings, 'default')) === 'deny';
}

function getString(value: Value | undefined): string | undefined {
  return value?.kind === 'str' ? value.value : undefined;
}

export function getElements(value: Value | undefined): Value[] | undefined {
  if (!value) return [];
  return 'items' in value && !value.escaped ? value.items.map((item) => item.value) : undefined;
}

function getPatterns(value: Value | undefined): string[] | undefined {
  const patterns = getElements(value)?.map(getString);
  return patterns?.every((pattern) => typeof pattern === 'string') ? patterns : undefined;
}

/** Python's `fnmatchcase`, for `*` and `?`. */
export function isGlobMatch(pattern: string, text: string): boolean {
  const source = pattern.replace(/\*+|[^\w]/g, (token) =>
    token === '?' ? '.' : token.startsWith('*') ? '.*' : `\\${token}`,
  );
  return new RegExp(`^${source}$`).test(text);
}
