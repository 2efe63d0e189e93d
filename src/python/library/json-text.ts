import { requireEntries } from '../evaluate/dicts';
import { requireItemValues } from '../evaluate/sequences';
import { requireConcrete, requireString } from '../evaluate/try-operation';
import { UndecidableError } from '../evaluate/value-factories';
import { formatRepr } from '../repr';
import type { Value } from '../values';
import type { Invocation } from './invocation';

const MAX_DEPTH = 50;

/** `json.dumps`, with `indent` and `ensure_ascii`. */
export function dumpJson(call: Invocation): Value {
  const { state, args } = call;
  if ([...args.keywords.keys()].some((name) => name !== 'indent' && name !== 'ensure_ascii'))
    throw new UndecidableError();
  const indent = call.findNonNoneArgument(-1, 'indent') && call.getInteger(-1, 'indent');
  const isAscii = !call.findArgument(-1, 'ensure_ascii') || call.getBoolean(-1, 'ensure_ascii');
  const quoteString = (text: string) =>
    JSON.stringify(text).replace(/[^ -~]/g, (unit) =>
      isAscii ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}` : unit,
    );
  const serializeValue = (input: Value, depth: number): string => {
    const value = requireConcrete(state, input);
    state.consumeSteps(1);
    if (depth > MAX_DEPTH || state.isExhausted) throw new UndecidableError();
    const formatLineBreak = (level: number) =>
      indent === undefined ? '' : `\n${' '.repeat(Math.max(indent, 0) * level)}`;
    const joinElements = (parts: string[]) =>
      parts.length === 0
        ? ''
        : formatLineBreak(depth + 1) +
          parts.join(`,${formatLineBreak(depth + 1) || ' '}`) +
          formatLineBreak(depth);
    switch (value.kind) {
      case 'str':
        return quoteString(value.value);
      case 'none':
        return 'null';
      case 'bool':
      case 'int':
      case 'float':
        return formatRepr(value).toLowerCase();
      case 'list':
      case 'tuple':
        return `[${joinElements(requireItemValues(value.items).map((item) => serializeValue(item, depth + 1)))}]`;
      case 'dict':
        return `{${joinElements(requireEntries(value).map((entry) => `${quoteString(requireString(state, entry.key))}: ${serializeValue(entry.value, depth + 1)}`))}}`;
      default:
        throw new UndecidableError(value);
    }
  };
  return call.makeString(serializeValue(call.getArgument(0), 0));
}
