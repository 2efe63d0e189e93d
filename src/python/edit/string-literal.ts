export type Quote = '"' | "'";

export interface LiteralStyle {
  quote: Quote;
  /** The file declares an encoding other than UTF-8. */
  asciiOnly: boolean;
}

const NAMED_ESCAPES: Record<string, string> = { '\\': '\\\\', '\r': '\\r', '\t': '\\t' };
/**
 * Characters that an editor would drop, hide or reorder: controls, separators, direction marks and the BOM.
 */
const UNSAFE_CHARACTER = /\\|(?!\n)[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069\ufeff]/gu;
const UNSAFE_OR_NOT_ASCII = /\\|[^\n -~]/gu;

/** Python source for `text`: on one line, or in triple quotes when the text has several lines. */
export function formatStringLiteral(text: string, style: LiteralStyle): string {
  if (text.trimEnd().includes('\n')) {
    const delimiter = style.quote.repeat(3);
    return `${delimiter}\\\n${escapeText(text, delimiter, style)}${delimiter}`;
  }
  const otherQuote = style.quote === '"' ? "'" : '"';
  const quote = text.includes(style.quote) && !text.includes(otherQuote) ? otherQuote : style.quote;
  return quote + escapeText(text, quote, style) + quote;
}

/** `text` as it must be written between two `delimiter`s. */
export function escapeText(text: string, delimiter: string, style: LiteralStyle): string {
  const escaped = text.replace(style.asciiOnly ? UNSAFE_OR_NOT_ASCII : UNSAFE_CHARACTER, escapeCharacter);
  const quote = delimiter.charAt(0);
  if (delimiter.length === 1) return escaped.replaceAll(quote, `\\${quote}`).replaceAll('\n', '\\n');
  const closingQuotes = new RegExp(`${quote}(?=${quote}${quote}|${quote}?$)`, 'g');
  return escaped.replace(closingQuotes, `\\${quote}`);
}

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [prefix, width] = code > 0xffff ? ['U', 8] : code > 0xff ? ['u', 4] : ['x', 2];
  return NAMED_ESCAPES[character] ?? `\\${prefix}${code.toString(16).padStart(width, '0')}`;
}
