/** Validates one call of an SDK constructor against its signature. */
import type { OffsetSpan as Offsets } from '../../python/span';
import type { CallArguments, PassedArgument, Value } from '../../python/values';
import { getKeywordOffsets } from '../read/keywords';
import { getKeywordArguments } from '../read/sdk-calls';
import { checkArgumentValue, checkItemType } from './parameter-types';
import { quoteText } from './report';
import type { SdkTarget } from './sdk-target';
import { type ParameterType, SIGNATURES, type Signature } from './signatures';
import type { RuleId, Severity } from './table';
import { findTypoCorrection } from './typo-correction';

export interface Violation {
  rule: RuleId;
  offsets: Offsets;
  message: string;
  severity?: Severity;
  /** A misspelt word within `offsets`, and its correction. */
  typo?: { from: string; to: string };
}

const toSnakeCase = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A missing argument is reported at `calleeOffsets`. */
export function checkArguments(
  call: CallArguments,
  calleeOffsets: Offsets,
  signature: Signature,
  target: SdkTarget,
): Violation[] {
  const { name, keywords, positional, required, parameterTypes, isLenient } = signature;
  const violations: Violation[] = [];
  const extraPositional = call.positional[positional ? 1 : 0];
  if (extraPositional) {
    const message = `Every argument of ${name} ${positional ? 'but the first ' : ''}needs its keyword.`;
    return [{ rule: 'unknown-keyword', offsets: extraPositional.node, message }];
  }
  const [first] = call.positional;
  const passedArguments = first && positional ? new Map(call.keywords).set(positional, first) : call.keywords;
  for (const [keyword, argument] of passedArguments) {
    if (!keywords || argument.optional) continue;
    if (!keywords.includes(keyword) && argument !== first) {
      if (isLenient && keywords.includes(toSnakeCase(keyword))) continue;
      violations.push(...checkUnknownKeyword(keyword, argument, passedArguments, signature, target));
    } else if (parameterTypes?.[keyword])
      violations.push(...checkArgumentType(keyword, argument, parameterTypes[keyword], target));
  }
  if (!required || call.moreKeywords || call.morePositional) return violations;
  // A typo such as `uri=` is already reported, so its keyword does not also count as missing.
  const missing = required.filter(
    (id) => !passedArguments.has(id) && !violations.some(({ typo }) => typo?.to === id),
  );
  if (missing.length === 0) return violations;
  const message = `${name} needs ${missing.join(' and ')}.`;
  return [...violations, { rule: 'missing-required-field', offsets: calleeOffsets, message }];
}

function checkUnknownKeyword(
  keyword: string,
  argument: PassedArgument,
  passedArguments: CallArguments['keywords'],
  { name, keywords = [], required, isLenient }: Signature,
  target: SdkTarget,
): Violation[] {
  const sdk = target.getSdk();
  const installedKeywords = sdk?.keywords.get(name);
  if (installedKeywords?.has(keyword)) return [];
  const suggestion = findTypoCorrection(keyword, keywords);
  // Without the installed source, only the pre-release's keywords are completely known.
  if (!suggestion && !installedKeywords && !target.getRelease().isFrozen) return [];
  const isSuggestionUnused = suggestion !== undefined && !passedArguments.has(suggestion);
  const isIgnored = isLenient && !(isSuggestionUnused && required?.includes(suggestion));
  const release = sdk && installedKeywords ? `installed SDK, ${sdk.version}` : 'pre-release SDK';
  const advice = suggestion ? `. Did you mean ${suggestion}?` : ` in the ${release}.`;
  return [
    {
      rule: 'unknown-keyword',
      offsets: getKeywordOffsets(argument),
      message: `${name} ${isIgnored ? 'ignores the' : 'has no'} keyword ${quoteText(keyword)}${advice}`,
      severity: isIgnored ? 'warning' : 'error',
      typo: isSuggestionUnused ? { from: keyword, to: suggestion } : undefined,
    },
  ];
}

function checkArgumentType(
  keyword: string,
  argument: PassedArgument,
  expected: ParameterType,
  target: SdkTarget,
): Violation[] {
  const { value } = argument;
  if (expected.kind !== 'list' || !('items' in value))
    return [checkArgumentValue(keyword, argument, expected, target) ?? []].flat();
  return (value.escaped ? [] : value.items).flatMap((item) =>
    item.value.kind === 'dict' && expected.of === 'PermissionRule'
      ? checkDictArguments(item.value, 'PermissionRule', target)
      : (checkItemType(keyword, item, expected.of) ?? []),
  );
}

/** Validates `dict` as the arguments of the class `name`, which Pydantic constructs from it. */
export function checkDictArguments(dict: Value, name: string, target: SdkTarget): Violation[] {
  const [fields, signature] = [getKeywordArguments(dict), SIGNATURES[target.getRelease().id].get(name)];
  return fields && signature ? checkArguments(fields, dict.origin, signature, target) : [];
}
