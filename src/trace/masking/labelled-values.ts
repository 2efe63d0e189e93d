/** Finds secrets by their context in a text: after a label, in a URL's user info, or after `Bearer` or `Basic`. */
import { classifyLabel, isSecretValue, LABEL_ENDING, type LabelKind, type ValueSyntax } from './labels';
import { MASK_PREFIX, type ScanResult } from './mask-format';
import { isLikelyGenerated, isWordOrIdentifier } from './ordinary-words';

const MAX_LABEL_LENGTH = 48;
const MAX_QUOTED_LENGTH = 8192;
/** The longest text after an unquoted value that can still change where it ends. */
const LOOKAHEAD_LENGTH = 42;

/** A quote may be escaped up to three times. */
const QUOTE = String.raw`\\{0,7}["']`;
const CONTEXT = new RegExp(
  String.raw`(:\\?/\\?/)|(bearer|basic)(?: |%20)|( -u | --user )|${LABEL_ENDING}((?:${QUOTE}\]?)?[ \t]{0,8}(?:=>|[:=](?!=))[ \t]{0,8}|${QUOTE}, b?(?=${QUOTE})|>|%3D| is |(?<=--[\w-]{1,40}) )`,
  'gi',
);
const OPENING_QUOTE = new RegExp(String.raw`(?:\[|b|SecretStr\()?(${QUOTE}|\x60)`, 'y');
const AUTHORIZATION_SCHEME = /(?:token|api-?key|key|bot|oauth) /iy;
const UNQUOTED_TOKEN = /[^\s"'`<>\\&;,)}\]]*/y;
/** A password may have a separator in it, unless another field follows that. */
const UNQUOTED_PASSWORD = /(?:[^\s"'`<>\\&;,]|[&;,](?![\w. -]{1,40}[=:])){0,256}/y;
/** `}}` stands for one brace. */
const BRACED_PASSWORD = /(?:[^}\n]|\}\}){0,256}/y;
const USER_ARGUMENT = /\\{0,7}["']?[^\s"'`\\]{0,256}/y;
const SCHEME_TOKEN = /[\w.~+/=%|:-]*/y;
const AUTHORITY = /[^\s/"\\]{0,400}/y;
const BASE64 = /^(?:[A-Za-z0-9+/]{4}){2,200}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

function readMatch(pattern: RegExp, text: string, index: number) {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0] ?? '';
}

function trimPunctuation(value: string) {
  let end = value.length;
  while (end > 0 && '.,;:&)}]'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

/** One pass over one text. A span's label is the name that the text gives to the value, such as `access_token`. */
class ContextScanner {
  readonly scan: ScanResult;

  constructor(private readonly text: string) {
    this.scan = { spans: [], pendingIndex: text.length };
    for (let match = this.findContext(0); match; ) match = this.findContext(this.readContext(match));
  }

  private readContext(match: RegExpExecArray) {
    const [context, slashes, scheme, userOption, separator = ''] = match;
    const start = match.index + context.length;
    if (slashes) return this.readUserInfo(start);
    if (scheme) return this.readSchemeToken(scheme.toLowerCase(), start);
    if (userOption) return this.readUserOption(start);
    return this.readLabelled(start - separator.length, separator);
  }

  private findContext(index: number) {
    CONTEXT.lastIndex = index;
    return CONTEXT.exec(this.text);
  }

  private addSpan(start: number, value: string, label: string) {
    this.scan.spans.push({ start, end: start + value.length, label });
    return start + value.length;
  }

  private markPending(start: number) {
    this.scan.pendingIndex = Math.min(this.scan.pendingIndex, start);
  }

  /** Each `read` method returns the index at which the search for the next context resumes. */
  private readUserInfo(start: number) {
    const authority = readMatch(AUTHORITY, this.text, start);
    if (start + authority.length === this.text.length) this.markPending(start);
    const userInfo = authority.slice(0, Math.max(0, authority.lastIndexOf('@')));
    // The `@` is then in the query, or after the URL.
    if (userInfo.includes(MASK_PREFIX) || /^[^:]*(?::\d*)?[?#,']/.test(userInfo)) return start;
    const [user = ''] = userInfo.split(':', 1);
    const password = userInfo.slice(user.length + 1);
    if (isLikelyGenerated(user) && !user.includes('@') && !user.includes('%40'))
      this.addSpan(start, user, 'user');
    if (isSecretValue('password', password, 'literal'))
      this.addSpan(start + user.length + 1, password, 'password');
    return start + userInfo.length;
  }

  /** As in `curl -u user:password`. Other commands take `user:group`, so the password must look generated. */
  private readUserOption(start: number) {
    const argument = readMatch(USER_ARGUMENT, this.text, start);
    const end = start + argument.length;
    if (end === this.text.length) this.markPending(start);
    const password = /^[^:]*:([^$/].*)/.exec(argument)?.[1] ?? '';
    const isSecret = isLikelyGenerated(password) && isSecretValue('password', password, 'assigned');
    return isSecret ? this.addSpan(end - password.length, password, 'password') : start;
  }

  /** ODBC and JDBC put a password in braces. A template has a variable's name there. */
  private readBraced(label: string, start: number) {
    const value = readMatch(BRACED_PASSWORD, this.text, start);
    const end = start + value.length;
    if (end >= this.text.length - 1) this.markPending(start);
    const isVariable = /^[a-z_]+\d?$/i.test(value) || isWordOrIdentifier(value);
    const isSecret = this.text[end] === '}' && !isVariable && isSecretValue('password', value, 'assigned');
    return isSecret ? this.addSpan(start, value, label) : start;
  }

  private readSchemeToken(scheme: string, start: number) {
    const word = readMatch(SCHEME_TOKEN, this.text, start);
    if (start + word.length === this.text.length) this.markPending(start);
    const token = trimPunctuation(word);
    const isSecret =
      scheme === 'basic'
        ? BASE64.test(token) && /^[ -~]*:[ -~]*$/.test(atob(token))
        : isLikelyGenerated(token);
    if (isSecret) this.addSpan(start, token, scheme);
    return start + (isSecret || word.length > LOOKAHEAD_LENGTH ? word.length : 0);
  }

  private readLabelled(labelEnd: number, separator: string) {
    const { text } = this;
    const start = labelEnd + separator.length;
    let labelStart = labelEnd;
    while (labelEnd - labelStart < MAX_LABEL_LENGTH && /[\w-]/.test(text.charAt(labelStart - 1)))
      labelStart--;
    const preceding = text.charAt(labelStart - 1);
    // The letter of an escape such as `\n` is not part of the label.
    const label = text.slice(labelStart + (preceding === '\\' ? 1 : 0), labelEnd).replace(/^-+/, '');
    const isInQuery = separator === '=' && /[?&]/.test(preceding);
    const kind = classifyLabel(label, isInQuery);
    // A comma separates a header from its value, and also the items of any list.
    const isListItem = separator.includes(',') && !/-|^authorization$/i.test(label);
    if (!kind || isListItem || (separator === '>' && preceding !== '<')) return start;
    if (kind === 'password' && separator === '=' && preceding === ';' && text[start] === '{')
      return this.readBraced(label, start + 1);
    OPENING_QUOTE.lastIndex = start;
    const [opening, quote] = OPENING_QUOTE.exec(text) ?? [];
    if (opening && quote) return this.readQuoted(kind, label, start + opening.length, quote);
    return this.readUnquoted(
      kind,
      label,
      start,
      isInQuery || separator === '>' ? 'literal' : /^=$|^%3D$/i.test(separator) ? 'assigned' : 'prose',
    );
  }

  private readQuoted(kind: LabelKind, label: string, quotedStart: number, quote: string) {
    const { text } = this;
    const start = quotedStart + readMatch(AUTHORIZATION_SCHEME, text, quotedStart).length;
    const limit = Math.min(text.length, start + MAX_QUOTED_LENGTH);
    // One more level of escaping doubles the backslashes, so a quote inside the value has more of them.
    const period = 2 * quote.length;
    for (let index = start, backslashCount = 0; index < limit; index++) {
      const character = text.charAt(index);
      if (character === '\n') return this.readUnquoted(kind, label, start, 'prose');
      if (character === quote.at(-1) && backslashCount % period !== period - 1) {
        const value = text.slice(start, Math.max(start, index + 1 - quote.length));
        const isHeader = /^(?:bearer|basic) /i.test(value);
        const candidate = /cookies?$/i.test(label) ? value.replaceAll('; ', ';') : value;
        return !isHeader && isSecretValue(kind, candidate, 'literal')
          ? this.addSpan(start, value, label)
          : start;
      }
      backslashCount = character === '\\' ? backslashCount + 1 : 0;
    }
    if (limit === text.length) this.markPending(quotedStart);
    return this.readUnquoted(kind, label, start, 'prose');
  }

  private readUnquoted(kind: LabelKind, label: string, valueStart: number, syntax: ValueSyntax) {
    const { text } = this;
    const start = valueStart + readMatch(AUTHORIZATION_SCHEME, text, valueStart).length;
    const word = readMatch(kind === 'password' ? UNQUOTED_PASSWORD : UNQUOTED_TOKEN, text, start);
    const end = start + word.length;
    if (text.length - end <= LOOKAHEAD_LENGTH && !/\s/.test(text.slice(end))) this.markPending(start);
    const value = trimPunctuation(word);
    if (!/^[[{]/.test(value) && isSecretValue(kind, value, syntax)) return this.addSpan(start, value, label);
    // A long word is not read again for each label inside it.
    return word.length > LOOKAHEAD_LENGTH && kind !== 'password' ? end : start;
  }
}

export const scanLabelledValues = (text: string) => new ContextScanner(text).scan;
