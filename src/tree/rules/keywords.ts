/** Keywords that are missing, misplaced or unknown. */
import type { ExternalCall } from '../../python/values';
import { CONTAINERS, type DeclarationForm, FIELDS, getKeywordPath } from '../fields';
import type { ResolvedNode } from '../inherit';
import { getDeclaredValue } from '../inherit-fields';
import type { TreeNode } from '../model';
import { getDeclaration } from '../read/declarations';
import { getSdkName } from '../read/sdk-calls';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import {
  createFinding,
  createRemovalFix,
  getCalleeSpan,
  quoteAgentName,
  quoteText,
  resolveSpan,
} from './report';
import { findTypoCorrection } from './typo-correction';

export interface InstalledSdk {
  version: string;
  /** The keywords of a class or function. Undefined when it accepts any keyword, or was not found. */
  keywords: { get(name: string): ReadonlySet<string> | undefined };
}

type OtherKeyword = NonNullable<TreeNode['otherKeywords']>[number];

function listKnownKeywords(forms: DeclarationForm[], containerKeyword?: string): string[] {
  const paths = FIELDS.flatMap((field) => forms.map((form) => getKeywordPath(field, form)));
  const names = paths.map((path) =>
    containerKeyword === undefined ? path?.[0] : path?.[0] === containerKeyword && path[1],
  );
  return [...new Set(names.filter((name) => typeof name === 'string'))];
}

const ROOT_FORMS: DeclarationForm[] = ['documented', 'rc11'];
const ROOT_KEYWORDS = new Set([...listKnownKeywords(ROOT_FORMS), ...listKnownKeywords(['rc11'], 'harness')]);
const listRequiredFields = (kind: 'agent' | 'subagent') =>
  FIELDS.filter((field) => field.requiredOn?.includes(kind)).map(({ id }) => id);
const REQUIRED_FIELDS = { agent: listRequiredFields('agent'), subagent: listRequiredFields('subagent') };
const NON_BLANK_FIELDS = [...REQUIRED_FIELDS.subagent, 'model'] as const;
const FROZEN_CLASS = /^(Builtins|SubagentPolicy|PermissionPolicy)\b/;
const RESULT_KEYWORDS = new Set(['output_type', 'response_format']);

export function* checkKeywords(
  agent: ResolvedNode,
  sdk: () => InstalledSdk | undefined,
): Iterable<RuleFinding> {
  yield* checkRequired(agent);
  yield* checkRepeatedOrAssigned(agent);
  for (const otherKeyword of agent.node.otherKeywords ?? []) {
    const { name, keyword, within } = otherKeyword;
    const isSubagentKeyword = agent.node.kind === 'subagent' && within === undefined;
    if (isSubagentKeyword && RESULT_KEYWORDS.has(name)) {
      const message = `A subagent takes no ${name}: its result is its last answer. Ask for the format in its instructions.`;
      yield createFinding('output-type-on-subagent', agent, keyword, message, {
        fixes: [createRemovalFix(agent, name)],
      });
    } else if (isSubagentKeyword && ROOT_KEYWORDS.has(name)) {
      const message = `Only the root can set ${name}, and it applies to the whole tree. Move it to the Agent.`;
      yield createFinding('root-only-keyword', agent, keyword, message);
    } else yield createUnknownKeywordFinding(agent, otherKeyword, sdk());
  }
}

function* checkRepeatedOrAssigned(agent: ResolvedNode): Iterable<RuleFinding> {
  const { node } = agent;
  for (const [name, argument] of getDeclaration(node)?.call.keywords ?? []) {
    if (argument.repeated) {
      const message = `${name} is passed twice: here, and by a ** in the same call. To override it, write **{**shared, "${name}": ...}.`;
      yield createFinding('repeated-keyword', agent, resolveSpan(node, argument.node), message);
    } else if (
      argument.assigned &&
      node.kind === 'subagent' &&
      argument.value.kind !== 'unknown' &&
      name[0] !== '_'
    ) {
      const message = `A Subagent is immutable. Pass ${name} in the call that creates ${quoteAgentName(agent)}.`;
      yield createFinding('assigned-to-subagent', agent, resolveSpan(node, argument.node), message);
    } else if (argument.value.kind === 'call') yield* checkFrozen(agent, argument.value);
  }
}

function* checkFrozen(agent: ResolvedNode, setting: ExternalCall): Iterable<RuleFinding> {
  const type = setting.attributes.size > 0 && FROZEN_CLASS.exec(getSdkName(setting.name) ?? '')?.[0];
  for (const [name, { kind, origin }] of type ? setting.attributes : []) {
    if (kind === 'unknown') continue;
    const message = `A ${type} is immutable. Pass ${name} to its constructor.`;
    yield createFinding('assigned-to-frozen', agent, resolveSpan(agent.node, origin), message);
  }
}

function* checkRequired(agent: ResolvedNode): Iterable<RuleFinding> {
  const { node } = agent;
  const required = node.kind === 'agent' ? REQUIRED_FIELDS.agent : REQUIRED_FIELDS.subagent;
  const missing = required.filter(
    (id) =>
      !getDeclaredValue(node, id) &&
      (node.declaredFields[id] || !node.unknown) &&
      // A typo such as `instruction=` is reported separately, so its field does not also count as missing.
      !node.otherKeywords?.some(({ name, within }) => !within && findTypoCorrection(name, [id])),
  );
  const owner = node.kind === 'agent' ? 'Agent' : 'Subagent';
  const firstPositional = getDeclaration(node)?.call.positional[0];
  if (missing.length > 0) {
    const positional = firstPositional ? ' Every argument needs its keyword.' : '';
    const message = `${owner} needs ${new Intl.ListFormat('en-GB').format(missing)}.${positional}`;
    yield createFinding('missing-required-field', agent, getCalleeSpan(node), message, { field: missing[0] });
  } else if (firstPositional) {
    const message = `Every argument of ${owner} needs its keyword.`;
    yield createFinding('unknown-keyword', agent, resolveSpan(node, firstPositional.node), message);
  }
  if (node.kind !== 'subagent') return;
  for (const id of NON_BLANK_FIELDS) {
    const text = getScalar(node.declaredFields[id]?.value);
    if (typeof text !== 'string' || text.trim() !== '') continue;
    if (id === 'model') {
      const message = `The model of ${quoteAgentName(agent)} is blank. Leave it out to inherit one.`;
      yield createFinding('blank-field', agent, [id], message, { fixes: [createRemovalFix(agent, id)] });
    } else yield createFinding('blank-field', agent, [id], `A subagent's ${id} must not be blank.`);
  }
}

function createUnknownKeywordFinding(
  agent: ResolvedNode,
  otherKeyword: OtherKeyword,
  sdk: InstalledSdk | undefined,
): RuleFinding {
  const { name, keyword, within } = otherKeyword;
  const { node } = agent;
  const owner = within ? (CONTAINERS[within] ?? within) : node.kind === 'agent' ? 'Agent' : 'Subagent';
  const installedKeywords = sdk?.keywords.get(owner);
  const createKeywordFinding = (message: string, extras?: Partial<RuleFinding>) =>
    createFinding('unknown-keyword', agent, keyword, message, extras);
  if (installedKeywords?.has(name)) {
    return createKeywordFinding(
      `The installed SDK takes ${quoteText(name)}, but Agent Tree does not know it, and cannot show what it does or who inherits it.`,
      { severity: 'warning' },
    );
  }
  const suggestion = findTypoCorrection(
    name,
    listKnownKeywords(node.kind === 'agent' ? ROOT_FORMS : ['subagent'], within),
  );
  // Only `SubagentPolicy` silently ignores unknown keywords.
  const isIgnored = owner === 'SubagentPolicy';
  const severity = isIgnored ? 'warning' : 'error';
  const messagePrefix = `${owner} ${isIgnored ? 'ignores the' : 'has no'} keyword ${quoteText(name)}`;
  if (suggestion) {
    const id = within && within !== 'harness' ? `${within}.${suggestion}` : suggestion;
    const fixes: RuleFinding['fixes'] = Object.hasOwn(node.declaredFields, id)
      ? undefined
      : [{ kind: 'respell', title: `Change to ${suggestion}`, span: keyword, from: name, to: suggestion }];
    return createKeywordFinding(`${messagePrefix}. Did you mean ${suggestion}?`, { severity, fixes });
  }
  const advice = name === 'sandbox_access' ? " The root's level is access= on its sandbox." : '';
  if (sdk && installedKeywords)
    return createKeywordFinding(`${messagePrefix} in the installed SDK, ${sdk.version}.${advice}`, {
      severity,
    });
  return createKeywordFinding(
    `Agent Tree knows no keyword ${quoteText(name)} of ${owner}. A newer SDK may have it.${advice}`,
    {
      severity: 'warning',
    },
  );
}
