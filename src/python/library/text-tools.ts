import { readAttribute } from '../evaluate/attributes';
import { findEntry } from '../evaluate/dicts';
import { requireConcrete } from '../evaluate/try-operation';
import { makeNative, UndecidableError } from '../evaluate/value-factories';
import type { Value } from '../values';
import { applyFormatSpec } from './format';
import type { Builtin, Invocation } from './invocation';
import { bindMethod } from './methods';
import { PYTHON_WHITESPACE, splitLines, stripCharacters } from './string-methods';

export const TEXT_TOOLS: Record<string, Builtin> = {
  'textwrap.dedent': (call) => call.makeString(dedentText(call.getString(0, 'text'))),
  'textwrap.indent': (call) => {
    const prefix = call.limitArguments(2).getString(1, 'prefix');
    const lines = splitLines(call.getString(0, 'text'), true);
    return call.makeString(
      lines
        .map((line) => (stripCharacters(line, PYTHON_WHITESPACE, true, false) ? prefix + line : line))
        .join(''),
    );
  },
  'inspect.cleandoc': (call) => call.makeString(cleanDocstring(call.getString(0))),
  'inspect.getdoc': (call) => {
    const docstring = requireConcrete(
      call.state,
      readAttribute(call.state, call.getArgument(0), '__doc__', call.at),
    );
    if (docstring.kind !== 'str') throw new UndecidableError();
    return call.makeString(cleanDocstring(docstring.value));
  },
  'string.Template': (call) => {
    const [template, text] = [call.getArgument(0), call.getString(0)];
    const getAttribute = (name: string) =>
      /^(safe_)?substitute$/.test(name)
        ? bindMethod(call.state, template, call.at, (methodCall) =>
            substituteTemplate(methodCall, text, name !== 'substitute'),
          )
        : undefined;
    return { ...makeNative(call.at, [], undefined), getAttribute };
  },
};

function dedentText(text: string): string {
  const lines = text.split('\n').map((line) => (/^[ \t]+$/.test(line) ? '' : line));
  let margin: string | undefined;
  for (const line of lines.filter(Boolean)) {
    margin ??= /^[ \t]*/.exec(line)?.[0] ?? '';
    while (!line.startsWith(margin)) margin = margin.slice(0, -1);
  }
  return lines.map((line) => line.slice(margin?.length)).join('\n');
}

function cleanDocstring(text: string): string {
  if (/[^\S \t\n]|[^\P{Cc}\t\n\0]/u.test(text)) throw new UndecidableError();
  const [first = '', ...rest] = text.split('\n').map(expandTabs);
  const margin = rest.reduce(
    (minIndent, line) => (line.trim() ? Math.min(minIndent, line.search(/\S/)) : minIndent),
    Infinity,
  );
  const lines = [first.trimStart(), ...rest.map((line) => (margin === Infinity ? line : line.slice(margin)))];
  return stripCharacters(lines.join('\n'), '\n', true, true);
}

function expandTabs(line: string): string {
  return line
    .split('\t')
    .reduce((expanded, fragment) => expanded + ' '.repeat(8 - (Array.from(expanded).length % 8)) + fragment);
}

function substituteTemplate(call: Invocation, template: string, isSafe: boolean): Value {
  const input = call.findArgument(0);
  const mapping = input && requireConcrete(call.state, input);
  if (mapping && mapping.kind !== 'dict') throw new UndecidableError(mapping);
  const text = template.replace(
    /\$(?:\$|([a-z_]\w*)|\{([a-z_]\w*)\})?/gi,
    (match, bare?: string, braced?: string) => {
      if (match === '$$') return '$';
      const name = bare ?? braced;
      const value =
        name &&
        (call.findArgument(-1, name) ??
          (mapping && findEntry(call.state, mapping, call.makeString(name))?.value));
      if (!value && !isSafe) throw new UndecidableError(`The template has no value for ${match}`);
      return value ? applyFormatSpec(call.state, value, '', 's') : match;
    },
  );
  return call.makeString(text);
}
