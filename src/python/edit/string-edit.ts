import type { Module, SyntaxNode } from '../syntax/ast';
import { findComments, findStringTokens, type StringToken } from './code';
import { getLineIndent, isFirstOnLine } from './lines';
import { escapeText, formatStringLiteral, type LiteralStyle } from './string-literal';
import { detectCodeStyle } from './style';
import { diffText } from './text-diff';
import type { TextEdit } from './text-edit';

/** Lengths of the context to match before and after a change, from strictest to loosest. */
const CONTEXT_LENGTHS = [
  [40, 40],
  [8, 8],
  [24, 0],
  [0, 24],
  [4, 0],
  [0, 4],
  [0, 0],
] as const;

/**
 * Returns edits inside the literals of `node` that change its value from `before` to `after`, preserving
 * concatenation, interpolations, `dedent` and line breaks. The match is textual, so the caller must verify
 * the result.
 */
export function editInsideString(module: Module, node: SyntaxNode, before: string, after: string) {
  const code = module.text.slice(node.start, node.end);
  const tokens = findStringTokens(code);
  const eol = code.includes('\r\n') ? '\r\n' : '\n';
  const style = detectCodeStyle(module);
  const withoutBackslashes = after.replaceAll('\\', '');
  const isUnrepresentable = ({ prefix, delimiter }: StringToken) =>
    prefix.includes('r') && escapeText(withoutBackslashes, delimiter, style) !== withoutBackslashes;
  if (tokens.some(isUnrepresentable)) return undefined;
  const encodeFragment: FragmentEncoder = (text, token, margin, opensLine) =>
    escapeForToken(text, token, style)
      .replace(opensLine ? /(?<=^|\n)(?=[^\n])/g : /(?<=\n)(?=[^\n])/g, margin)
      .replaceAll('\n', eol);
  const mapChanges = (changes: TextEdit[]) => {
    const edits: TextEdit[] = [];
    for (const change of changes) {
      const edit = mapChangeToSource(code, tokens, before, change, encodeFragment);
      if (!edit || edit.start < (edits.at(-1)?.end ?? 0)) return undefined;
      edits.push(edit);
    }
    return edits.map((edit) => ({ ...edit, start: node.start + edit.start, end: node.start + edit.end }));
  };
  // Fall back to a word diff: an interpolation or a literal boundary may lie between two changes in a line.
  return mapChanges(diffText(before, after)) ?? mapChanges(diffText(before, after, 'words'));
}

const LINE_LENGTH = 88;

/** Formats `text` as one literal per line, if `node` has that layout. Preserves its comments. */
export function formatConcatenatedString(
  module: Module,
  node: SyntaxNode,
  text: string,
  style: LiteralStyle,
) {
  const code = module.text.slice(node.start, node.end);
  if (node.kind !== 'string' || !isFirstOnLine(module.text, node.start) || !code.includes('\n'))
    return undefined;
  const width = Math.max(LINE_LENGTH - getLineIndent(module.text, node.start).length - 4, 20);
  const fragments = text.match(
    new RegExp(`[^\\n]{0,${width}}(\\n+|$)|[^\\n]{1,${width}} |[^ \\n]+(\\n+| )?`, 'g'),
  );
  const literals = fragments?.filter(Boolean).map((fragment) => formatStringLiteral(fragment, style));
  return literals?.length ? [...findComments(code), ...literals].join('\n') : undefined;
}

type FragmentEncoder = (text: string, token: StringToken, margin: string, opensLine: boolean) => string;

function mapChangeToSource(
  code: string,
  tokens: StringToken[],
  value: string,
  change: TextEdit,
  encodeFragment: FragmentEncoder,
) {
  const { start } = change;
  // Whether the next character has a margin before it depends on the change, so it is made part of it.
  const breaksLine = value[change.end - 1] === '\n' || change.text.endsWith('\n');
  const end = breaksLine ? Math.min(change.end + 1, value.length) : change.end;
  const text = change.text + value.slice(change.end, end);
  for (const [left, right] of CONTEXT_LENGTHS) {
    const matches = tokens.flatMap((token) => {
      const content = code.slice(token.start, token.end);
      const margin = getStrippedMargin(content, value);
      const encodeSlice = (offset: number, fragment: string) =>
        encodeFragment(fragment, token, margin, value[offset - 1] === '\n');
      const leadStart = Math.max(start - left, 0);
      const [leadingContext, oldSource] = [
        encodeSlice(leadStart, value.slice(leadStart, start)),
        encodeSlice(start, value.slice(start, end)),
      ];
      const needle = leadingContext + oldSource + encodeSlice(end, value.slice(end, end + right));
      const matchOffsets = needle === '' ? [] : [content.indexOf(needle), content.lastIndexOf(needle)];
      return [...new Set(matchOffsets)]
        .filter((offset) => offset >= 0)
        .map((offset) => token.start + offset + leadingContext.length)
        .map((offset) => ({ start: offset, end: offset + oldSource.length, text: encodeSlice(start, text) }));
    });
    if (matches.length === 1) return matches[0];
  }
  return undefined;
}

function escapeForToken(text: string, { prefix, delimiter }: StringToken, style: LiteralStyle): string {
  // The trailing space prevents a final quote of the fragment from being escaped as if it ended the literal.
  const escaped = prefix.includes('r') ? text : escapeText(`${text} `, delimiter, style).slice(0, -1);
  return prefix.includes('f') ? escaped.replace(/[{}]/g, '$&$&') : escaped;
}

/** Returns the source indentation that `dedent` or a similar call strips from the literal's lines. */
function getStrippedMargin(content: string, value: string): string {
  const getMinIndent = (text: string) =>
    (text.match(/^[ \t]*(?=\S)/gm) ?? []).reduce<string | undefined>(
      (minIndent, indent) =>
        minIndent === undefined || indent.length < minIndent.length ? indent : minIndent,
      undefined,
    ) ?? '';
  const rest = content.includes('\n') ? content.slice(content.indexOf('\n') + 1) : '';
  const margin = getMinIndent(rest);
  const line = /^[ \t]+\S.{0,20}/m.exec(rest)?.[0];
  return line && value.includes(`\n${line}`) ? '' : margin;
}
