/** The encodings in which a secret can appear. A mask names them, so that unmasking can apply them again. */
import { ENCODING_SEPARATOR } from './mask-format';
import { isShort, MIN_SECRET_LENGTH } from './short-values';

type Encodings = Record<string, (value: string) => string>;

const formatHex = (character: string, digits: number) =>
  character.charCodeAt(0).toString(16).padStart(digits, '0');
/** A character for each byte of the value's UTF-8. */
const encodeBytes = (value: string) =>
  Array.from(new TextEncoder().encode(value), (byte) => String.fromCharCode(byte)).join('');
export const escapeJson = (value: string) => JSON.stringify(value).slice(1, -1);
const escapeRepr = (value: string) => escapeJson(value).replaceAll('\\"', '"');
const encodeForm = (value: string) => new URLSearchParams({ v: value }).toString().slice(2);

/** A password is escaped in its URL, and a program that connects with it prints it unescaped. */
function decodePercent(value: string) {
  try {
    const decoded = decodeURIComponent(value);
    return decoded.length >= MIN_SECRET_LENGTH ? decoded : value;
  } catch {
    return value;
  }
}

const DECODINGS: Encodings = { 'decoded form': decodePercent };
const QUOTINGS: Encodings = {
  JSON: escapeJson,
  'ASCII JSON': (value) => escapeJson(value).replace(/[^ -~]/g, (unit) => `\\u${formatHex(unit, 4)}`),
  repr: escapeRepr,
  'quoted repr': (value) => escapeRepr(value).replaceAll("'", "\\'"),
};
const escapeBytes = (text: string) =>
  encodeBytes(text).replace(/[\x7f-\xff]/g, (byte) => `\\x${formatHex(byte, 2)}`);
const INNER_QUOTINGS: Encodings = {
  ...QUOTINGS,
  // HTTP libraries print their headers as bytes.
  bytes: (value) => escapeBytes(escapeRepr(value)),
  'quoted bytes': (value) => escapeBytes(escapeRepr(value).replaceAll("'", "\\'")),
  'JSON with escaped slashes': (value) => escapeJson(value).replaceAll('/', '\\/'),
};
const quotePlus = (value: string) => encodeForm(value).replaceAll('%7E', '~').replaceAll('*', '%2A');
const percentEncode = (value: string) => quotePlus(value).replaceAll('+', '%20');
const WEB_ENCODINGS: Encodings = {
  'a URL': percentEncode,
  'a URL query': quotePlus,
  'a URL path': (value) => percentEncode(value).replaceAll('%2F', '/'),
  'a form': encodeForm,
  'a URI component': (value) =>
    encodeForm(value)
      .replace(/%(?:2[1789]|7E)/g, decodeURIComponent)
      .replaceAll('+', '%20'),
  HTML: (value) =>
    value.replace(
      /[&<>"']/g,
      (character) => `&${['amp', 'lt', 'gt', 'quot', '#x27'][`&<>"'`.indexOf(character)]};`,
    ),
};
const HEX: Encodings = { hex: (value) => encodeBytes(value).replace(/./gs, (byte) => formatHex(byte, 2)) };
const ENCODINGS = new Map(Object.entries({ ...DECODINGS, ...INNER_QUOTINGS, ...WEB_ENCODINGS, ...HEX }));

/** Undefined when one of `encodings` cannot be applied, as with Base64, which depends on the surrounding bytes. */
export function applyEncodings(value: string, encodings: readonly string[]) {
  return encodings.reduce<string | undefined>((text, name) => text && ENCODINGS.get(name)?.(text), value);
}

/** Maps each encoded text to the suffix that follows the secret's name in its mask label. */
type Variants = Map<string, string>;

function expandVariants(variants: Variants, encodings: Encodings): Variants {
  const expanded = new Map(variants);
  for (const [text, suffix] of variants) {
    for (const [name, encode] of Object.entries(encodings)) {
      const encoded = encode(text);
      if (!expanded.has(encoded)) expanded.set(encoded, suffix + ENCODING_SEPARATOR + name);
    }
  }
  return expanded;
}

/** A tool may quote a value, the SDK quotes the tool's result, and a model's arguments quote that again. */
export function listVariants(value: string): Variants {
  const decoded = expandVariants(new Map([[value, '']]), DECODINGS);
  const quoted = [INNER_QUOTINGS, QUOTINGS, QUOTINGS].reduce(expandVariants, decoded);
  const hex = isShort(value) ? [] : expandVariants(decoded, HEX);
  return new Map([...hex, ...expandVariants(decoded, WEB_ENCODINGS), ...quoted]);
}

/**
 * Base64 takes bytes three at a time, so a value has three forms, by how many bytes precede it, as `user:`
 * does in a Basic header. Each has the characters that depend on the value alone. With `afterColon`, for a
 * value that could occur by chance, they include the header's colon.
 */
export function listBase64Variants(secret: string, afterColon: boolean): string[] {
  return [...new Set([secret, decodePercent(secret)])]
    .map((value) => encodeBytes(afterColon ? `:${value}` : value))
    .flatMap((bytes) =>
      [0, 1, 2].flatMap((offset) => {
        const encoded = btoa('\0'.repeat(offset) + bytes);
        const start = Math.ceil((offset * 4) / 3);
        const inner = encoded.slice(start, Math.floor(((offset + bytes.length) * 4) / 3));
        // With its last character and padding, when nothing follows it.
        return [inner, encoded.slice(start)].flatMap((text) => [
          text,
          text.replaceAll('+', '-').replaceAll('/', '_'),
          encodeURIComponent(text),
        ]);
      }),
    )
    .filter((text) => !isShort(text));
}
