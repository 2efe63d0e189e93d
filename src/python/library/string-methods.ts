import { findEntry } from '../evaluate/dicts';
import { iterateValue, requireItemValues } from '../evaluate/sequences';
import { requireConcrete, requireString } from '../evaluate/try-operation';
import { checkAllocationSize, UndecidableError } from '../evaluate/value-factories';
import type { StringValue, Value } from '../values';
import { formatBraceTemplate, padText } from './format';
import type { Invocation } from './invocation';

type Method = (call: Invocation, text: string, self: StringValue) => Value;

/** Python's whitespace and line-break characters, which differ from JavaScript's. */
export const PYTHON_WHITESPACE =
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';
const LINE_BREAKS = '\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029';
const LINE = new RegExp(`([^${LINE_BREAKS}]*)(\r\n|[${LINE_BREAKS}]|$)`, 'g');
const WORD = new RegExp(`[^${PYTHON_WHITESPACE}]+`, 'g');
/** Letters whose title case is not their upper case, or whose case depends on their neighbours. */
const SPECIAL_CASING = /[\u0345ßŉǄ-ǌǰ-ǳİΣΐΰ\u0587\u10d0-\u10ff\u1e96-\u1e9a\u1f50-\u1fff\ufb00-\ufb17]/;

export const STRING_METHODS: Record<string, Method> = {
  strip: (call, _, self) => stripString(call, self, true, true),
  lstrip: (call, _, self) => stripString(call, self, true, false),
  rstrip: (call, _, self) => stripString(call, self, false, true),
  lower: (call, text) => call.makeString(text.toLowerCase()),
  upper: (call, text) => call.makeString(text.toUpperCase()),
  casefold: (call, text) => call.makeString(requireAscii(text).toLowerCase()),
  title: (call, text) => call.makeString(requireSimpleCasing(text).replace(/\p{Cased}+/gu, capitalizeWord)),
  capitalize: (call, text) => call.makeString(capitalizeWord(requireSimpleCasing(text))),
  join: (call, text) => {
    const fragments = requireItemValues(
      iterateValue(call.state, requireConcrete(call.state, call.getArgument(0)), call.at),
    ).map((fragment) => requireString(call.state, fragment));
    checkAllocationSize(
      call.state,
      fragments.reduce((size, fragment) => size + fragment.length + text.length, 0),
      'characters',
    );
    return call.makeString(fragments.join(text));
  },
  format: (call, text) =>
    call.makeString(
      formatBraceTemplate(call.state, text, (key) =>
        typeof key === 'number' ? call.getArgument(key) : call.getArgument(-1, key),
      ),
    ),
  format_map: (call, text) => {
    const mapping = requireConcrete(call.state, call.getArgument(0));
    const getArgument = (key: string | number) => {
      const entry = mapping.kind === 'dict' && findEntry(call.state, mapping, call.makeString(String(key)));
      if (!entry) throw new UndecidableError();
      return entry.value;
    };
    return call.makeString(formatBraceTemplate(call.state, text, getArgument));
  },
  replace: (call, text) => {
    const [old, replacement, limit] = [call.getString(0), call.getString(1), call.getInteger(2, 'count', -1)];
    const fragments = old ? text.split(old) : ['', ...text, ''];
    const replaced = limit < 0 ? fragments.length : limit + 1;
    checkAllocationSize(call.state, fragments.length * replacement.length, 'characters');
    return call.makeString(
      [fragments.slice(0, replaced).join(replacement), ...fragments.slice(replaced)].join(old),
    );
  },
  split: (call, text) => createStringSequence(call, 'list', splitString(call, text, false)),
  rsplit: (call, text) => createStringSequence(call, 'list', splitString(call, text, true)),
  splitlines: (call, text) =>
    createStringSequence(call, 'list', splitLines(text, call.getBoolean(0, 'keepends'))),
  partition: (call, text) => partitionString(call, text, text.indexOf(call.getString(0)), [text, '', '']),
  rpartition: (call, text) =>
    partitionString(call, text, text.lastIndexOf(call.getString(0)), ['', '', text]),
  startswith: (call, text) => call.makeBool(getAffixes(call).some((affix) => text.startsWith(affix))),
  endswith: (call, text) => call.makeBool(getAffixes(call).some((affix) => text.endsWith(affix))),
  removeprefix: (call, text) =>
    call.makeString(text.startsWith(call.getString(0)) ? text.slice(call.getString(0).length) : text),
  removesuffix: (call, text) =>
    call.makeString(
      text.endsWith(call.getString(0)) ? text.slice(0, text.length - call.getString(0).length) : text,
    ),
  find: (call, text) => {
    const index = text.indexOf(call.limitArguments(1).getString(0));
    return call.makeInt(index === -1 ? -1 : [...text.slice(0, index)].length);
  },
  count: (call, text) =>
    call.makeInt(
      call.limitArguments(1).getString(0) ? text.split(call.getString(0)).length - 1 : [...text].length + 1,
    ),
  isdigit: (call, text) => call.makeBool(/^\d+$/.test(requireAscii(text))),
  isalpha: (call, text) => call.makeBool(/^\p{L}+$/u.test(text)),
  isalnum: (call, text) => call.makeBool(/^[a-z\d]+$/i.test(requireAscii(text))),
  ljust: (call, text) => padString(call, '', text, '<', call.getOptionalString(1)),
  rjust: (call, text) => padString(call, '', text, '>', call.getOptionalString(1)),
  zfill: (call, text) => padString(call, /^[-+]?/.exec(text)?.[0] ?? '', text.replace(/^[-+]/, ''), '=', '0'),
};

export function splitLines(text: string, keepsEnds: boolean): string[] {
  return [...text.matchAll(LINE)]
    .filter(([line]) => line)
    .map(([line, body = '']) => (keepsEnds ? line : body));
}

export function stripCharacters(
  text: string,
  characters: string,
  fromStart: boolean,
  fromEnd: boolean,
): string {
  const strippedCharacters = new Set(characters);
  const units = /[\ud800-\udfff]/.test(characters) ? [...text] : text;
  let [start, end] = [0, units.length];
  while (fromStart && start < end && strippedCharacters.has(units[start] ?? '')) start++;
  while (fromEnd && end > start && strippedCharacters.has(units[end - 1] ?? '')) end--;
  return typeof units === 'string' ? units.slice(start, end) : units.slice(start, end).join('');
}

function stripString(call: Invocation, self: StringValue, fromStart: boolean, fromEnd: boolean): Value {
  return {
    ...self,
    origin: call.at,
    value: stripCharacters(self.value, call.getOptionalString(0) ?? PYTHON_WHITESPACE, fromStart, fromEnd),
  };
}

function splitString(call: Invocation, text: string, fromEnd: boolean): string[] {
  const separator = call.getOptionalString(0, 'sep');
  const limit = call.getInteger(1, 'maxsplit', -1);
  if (separator === '' || (fromEnd && (separator?.length ?? 0) > 1)) throw new UndecidableError();
  if (separator === undefined) {
    const words = [...text.matchAll(WORD)];
    if (limit < 0 || limit >= words.length) return words.map(([word]) => word);
    if (fromEnd) throw new UndecidableError();
    return [...words.slice(0, limit).map(([word]) => word), text.slice(words[limit]?.index)];
  }
  const fragments = text.split(separator);
  if (limit < 0 || limit >= fragments.length) return fragments;
  const splitIndex = fromEnd ? fragments.length - limit : limit;
  const [head, tail] = [fragments.slice(0, splitIndex), fragments.slice(splitIndex)];
  return fromEnd ? [head.join(separator), ...tail] : [...head, tail.join(separator)];
}

function partitionString(call: Invocation, text: string, index: number, ifAbsent: string[]): Value {
  const separator = call.getString(0);
  if (!separator) throw new UndecidableError();
  return createStringSequence(
    call,
    'tuple',
    index === -1 ? ifAbsent : [text.slice(0, index), separator, text.slice(index + separator.length)],
  );
}

function createStringSequence(call: Invocation, kind: 'list' | 'tuple', fragments: string[]): Value {
  call.state.consumeSteps(fragments.length);
  return call.makeSequenceFromValues(
    kind,
    fragments.map((fragment) => call.makeString(fragment)),
  );
}

function getAffixes(call: Invocation): string[] {
  const input = requireConcrete(call.state, call.limitArguments(1).getArgument(0));
  return (input.kind === 'tuple' ? requireItemValues(input.items) : [input]).map((affix) =>
    requireString(call.state, affix),
  );
}

function padString(call: Invocation, sign: string, text: string, align: string, fill = ' '): Value {
  checkAllocationSize(call.state, call.getInteger(0), 'characters');
  return call.makeString(padText(sign, text, { fill, align, width: call.getInteger(0) }));
}

function capitalizeWord(word: string): string {
  const [first = '', ...rest] = word;
  return first.toUpperCase() + rest.join('').toLowerCase();
}

function requireSimpleCasing(text: string): string {
  if (SPECIAL_CASING.test(text)) throw new UndecidableError();
  return text;
}

function requireAscii(text: string): string {
  if (/\P{ASCII}/u.test(text)) throw new UndecidableError();
  return text;
}
