import type { Module } from '../syntax/ast';
import type { LiteralStyle } from './string-literal';

export interface CodeStyle extends LiteralStyle {
  /** One level of indentation. */
  indent: string;
  /** Between a keyword and its value. */
  equals: string;
  /** After the last item of a list that has one item on each line. */
  trailingComma: ',' | '';
}

const styleCache = new WeakMap<Module, CodeStyle>();

/** Detects the file's predominant formatting. Defaults to that of Black and Ruff. */
export function detectCodeStyle(module: Module): CodeStyle {
  const { text } = module;
  const countMatches = (pattern: RegExp) => text.match(pattern)?.length ?? 0;
  const style = styleCache.get(module) ?? {
    quote: countMatches(/[=([,:] ?f?'(?!'')/g) > countMatches(/[=([,:] ?f?"(?!"")/g) ? "'" : '"',
    asciiOnly: /^(?:.*\r?\n)?[ \t]*#.*coding[:=][ \t]*(?!utf-?8)\w/i.test(text),
    indent: /^[^\s#].*[:([{]\r?\n([ \t]+)\S/m.exec(text)?.[1] ?? '    ',
    equals: countMatches(/^[ \t]+\w+ = .*,\r?$/gm) > countMatches(/^[ \t]+\w+=.*,\r?$/gm) ? ' = ' : '=',
    trailingComma:
      countMatches(/^[^#\n]*["'\w)\]]\r?\n[ \t]*[)\]]/gm) > 2 * countMatches(/,\r?\n[ \t]*[)\]]/g) ? '' : ',',
  };
  styleCache.set(module, style);
  return style;
}
