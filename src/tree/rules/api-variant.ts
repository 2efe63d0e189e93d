/** Rules for root keywords and values that differ between releases. */
import { FIELDS, getKeywordPath } from '../fields';
import type { ResolvedNode, ResolvedTree } from '../inherit';
import { getDeclaration } from '../read/declarations';
import { getKeywordOffsets } from '../read/keywords';
import { getKeywordValue, matchSdkCall } from '../read/sdk-calls';
import { getScalar } from '../values';
import type { RuleFinding } from './finding';
import { inferNonPydanticType } from './infer-type';
import { createFinding, createSetFix, getResolvedScalar, quoteText, resolveSpan } from './report';
import type { SdkTarget } from './sdk-target';
import { formatTypeMismatch } from './value-type';

/** Only the pre-release has `harness=`, so a root that uses it is validated against that release. */
export function* checkApiVariant({ root, nodes }: ResolvedTree, target: SdkTarget): Iterable<RuleFinding> {
  const call = getDeclaration(root.node)?.call;
  const harness = matchSdkCall(getKeywordValue(call, 'harness'), 'Harness');
  if (!call || !harness) return;
  const sdk = target.getSdk();
  const harnessArgument = call.keywords.get('harness');
  if (harnessArgument && sdk?.keywords.get('Agent')?.has('harness') === false) {
    const message = `Agent has no keyword "harness" in the installed SDK, ${sdk.version}. Pass the arguments of Harness to Agent, and sandbox as environment.`;
    yield createFinding(
      'unknown-keyword',
      root,
      resolveSpan(root.node, getKeywordOffsets(harnessArgument)),
      message,
    );
    return;
  }
  for (const field of FIELDS) {
    const [outerKeyword, innerKeyword, nestedKeyword] = getKeywordPath(field, 'rc11') ?? [];
    const argument = outerKeyword === 'harness' && !nestedKeyword && call.keywords.get(field.id);
    if (!argument || argument.assigned || argument.value.kind === 'unknown' || argument.value.kind === 'none')
      continue;
    const message = `No release of the SDK takes both harness and ${field.id}. Give it as Harness(${innerKeyword}=...).`;
    yield createFinding(
      'unknown-keyword',
      root,
      resolveSpan(root.node, getKeywordOffsets(argument)),
      message,
    );
  }
  for (const agent of nodes) {
    const tools = getKeywordValue(agent === root ? harness : getDeclaration(agent.node)?.call, 'tools');
    for (const { value, node } of tools && 'items' in tools ? tools.items : []) {
      if (value.kind !== 'function') continue;
      const subject = agent === root ? 'A Harness' : 'The pre-release SDK, which this tree is written for,';
      const message = `${subject} does not accept an undecorated function as a tool. Decorate it with @agents.tool.`;
      yield createFinding('wrong-type', agent, resolveSpan(agent.node, node), message, { field: 'tools' });
    }
  }
}

/** Under either of its names, the root's result type must be a Pydantic class. */
export function* checkResponseFormat(root: ResolvedNode): Iterable<RuleFinding> {
  for (const keyword of root.node.kind === 'agent' ? ['output_type', 'response_format'] : []) {
    const format = getKeywordValue(getDeclaration(root.node)?.call, keyword);
    const actualType = format && inferNonPydanticType(format);
    if (!actualType) continue;
    yield createFinding(
      'wrong-type',
      root,
      ['output_type'],
      formatTypeMismatch(keyword, 'pydantic-class', actualType),
    );
  }
}

/** Checks the original types, because extraction coerces these values to numbers as the pre-release does. */
export function* checkNumberTypes(agent: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  for (const id of ['temperature', 'auto_compact_threshold'] as const) {
    const argument = agent.node.declaredFields[id] && getDeclaration(agent.node)?.call.keywords.get(id);
    if (!argument || argument.assigned) continue;
    const { kind } = argument.value;
    const isCoerced =
      kind === 'str'
        ? typeof getResolvedScalar(agent, id) === 'number'
        : kind === 'bool' && id === 'temperature';
    if (isCoerced && !target.getRelease().coercesNumbers)
      yield createFinding(
        'wrong-type',
        agent,
        [id],
        formatTypeMismatch(id, 'number', kind === 'str' ? 'str' : 'bool'),
      );
  }
}

/** Values that only some releases reject. */
export function* checkRootValues(root: ResolvedNode, target: SdkTarget): Iterable<RuleFinding> {
  const [name, effort] = [
    getResolvedScalar(root, 'name'),
    getScalar(root.node.declaredFields.reasoning_effort?.value),
  ];
  if (typeof name === 'string' && name.includes('.') && !target.getRelease().acceptsDotInRootName) {
    yield createFinding(
      'invalid-value',
      root,
      ['name'],
      `The root's name cannot contain a dot, but is ${quoteText(name)}.`,
    );
  }
  const suggestion = typeof effort === 'string' && target.getRelease().rejectedReasoningEfforts.get(effort);
  if (suggestion) {
    const message = `The pre-release SDK has no reasoning_effort "${effort}". Its nearest is "${suggestion}".`;
    const fixes = [createSetFix(root.path, 'reasoning_effort', suggestion, `Change to "${suggestion}"`)];
    yield createFinding('invalid-value', root, ['reasoning_effort'], message, { fixes });
  }
}
