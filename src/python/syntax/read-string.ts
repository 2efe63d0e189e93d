import type { Expression, Interpolation } from './ast';
import { MalformedSyntax, type SourceNode } from './source-node';

type Parts = (string | Interpolation)[];
type ReadExpression = (node: SourceNode) => Expression;

const OPENING = /([a-zA-Z]*)('''|"""|'|")/y;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|([\s\S]))/g;
const BARE_LINE_END = /\n(?<!(?<!\\)(?:\\\\)*\\\n)/;
const SIMPLE_ESCAPES: Record<string, string> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
/**
 * `\N{...}` needs the Unicode name table, which is not bundled. U+FFFD marks a byte that was not valid UTF-8.
 */
const UNDECODABLE = /(?<!\\)(?:\\\\)*\\N\{|\ufffd/;

export function readString(node: SourceNode, readExpression: ReadExpression): Expression {
  const { file, start, end, source } = node;
  const parts: Parts = [];
  for (const literalNode of node.type === 'string' ? [node] : node.getChildren()) {
    OPENING.lastIndex = literalNode.start;
    const [opening, letters = '', quote = ''] = OPENING.exec(source.text) ?? [];
    if (!opening) throw new MalformedSyntax(literalNode);
    const prefix = letters.toLowerCase();
    const from = literalNode.start + opening.length;
    const to = literalNode.end - quote.length;
    const body = source.text.slice(from, to);
    if (prefix.includes('b') || prefix.includes('t') || UNDECODABLE.test(body)) {
      return { kind: 'opaque', file, start, end };
    }
    const decodeText = (text: string) => {
      if (quote.length === 1 && BARE_LINE_END.test(text))
        throw new MalformedSyntax(literalNode, 'The string is not closed on its line');
      return prefix.includes('r') ? text : decodeEscapes(text, literalNode);
    };
    if (!prefix.includes('f')) appendPart(parts, decodeText(normalizeNewlines(body)));
    else {
      const decodeLiteral = (text: string) => decodeText(text.replaceAll('{{', '{').replaceAll('}}', '}'));
      for (const part of readTemplate(literalNode, from, to, decodeLiteral, readExpression))
        appendPart(parts, part);
    }
  }
  return { kind: 'string', file, start, end, parts };
}

function readTemplate(
  node: SourceNode,
  from: number,
  to: number,
  decodeText: (text: string) => string,
  readExpression: ReadExpression,
): Parts {
  const { file, text } = node.source;
  const parts: Parts = [];
  let position = from;
  for (const field of node.getChildren()) {
    if (field.type !== 'interpolation' && field.type !== 'format_expression') continue;
    appendPart(parts, decodeText(normalizeNewlines(text.slice(position, field.start))));
    position = field.end;
    const value = readExpression(field.getChild(0));
    if (value.kind === 'walrus') {
      // In `{total:=10}`, Python sees a format.
      const format = [text.slice(text.indexOf(':', value.target.end) + 1, field.end - 1)];
      const { start, end } = field;
      parts.push({
        kind: 'interpolation',
        file,
        start,
        end,
        value: value.target,
        conversion: undefined,
        format,
      });
      continue;
    }
    const conversion = field.findChild('type_conversion');
    const specifier = field.findChild('format_specifier');
    const expressionText = text.slice(field.start + 1, (conversion ?? specifier)?.start ?? field.end - 1);
    const isSelfDocumenting = expressionText.trimEnd().endsWith('=');
    if (isSelfDocumenting) appendPart(parts, normalizeNewlines(expressionText));
    parts.push({
      kind: 'interpolation',
      file,
      start: field.start,
      end: field.end,
      value,
      conversion: conversion?.text.slice(1) ?? (isSelfDocumenting && !specifier ? 'r' : undefined),
      format: specifier
        ? readTemplate(specifier, specifier.start + 1, field.end - 1, decodeText, readExpression)
        : [],
    });
  }
  appendPart(parts, decodeText(normalizeNewlines(text.slice(position, to))));
  return parts;
}

function appendPart(parts: Parts, part: string | Interpolation): void {
  const last = parts.at(-1);
  if (typeof part === 'string' && typeof last === 'string') parts[parts.length - 1] = last + part;
  else if (part !== '') parts.push(part);
}

/** Python reads source, and text files, with universal newlines. */
export function normalizeNewlines(text: string): string {
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}

function decodeEscapes(text: string, node: SourceNode): string {
  if (!text.includes('\\')) return text;
  return text.replace(
    ESCAPE,
    (sequence, octal?: string, hex2?: string, hex4?: string, hex8?: string, other?: string) => {
      if (other && !'xuU'.includes(other)) return SIMPLE_ESCAPES[other] ?? sequence;
      const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(hex2 ?? hex4 ?? hex8 ?? '', 16);
      if (!(code <= 0x10ffff)) throw new MalformedSyntax(node, `The escape ${sequence} is not complete`);
      return String.fromCodePoint(code);
    },
  );
}
