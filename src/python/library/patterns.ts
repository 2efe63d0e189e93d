import { UndecidableError } from '../evaluate/value-factories';
import type { Builtin } from './invocation';

/**
 * One character or class, optionally repeated. It never matches the empty string, and is equivalent in
 * JavaScript.
 */
const SIMPLE_PATTERN = /^(?:[\w ,:;/-]|\\[wWdDsS.-]|\[\^?(?:[\w .,:;/-]|\\[wWdDsS.-])+\])\+?$/;
const PRINTABLE_ASCII = /^[\t\n -~]*$/;

export const PATTERNS: Record<string, Builtin> = {
  // Enough to turn a title into a name.
  're.sub': (call) => {
    const [pattern, replacement, text] = [
      call.limitArguments(3).getString(0, 'pattern'),
      call.getString(1, 'repl'),
      call.getString(2, 'string'),
    ];
    if (!SIMPLE_PATTERN.test(pattern) || replacement.includes('\\') || !PRINTABLE_ASCII.test(text)) {
      throw new UndecidableError('Only simple patterns on ASCII text are supported');
    }
    return call.makeString(text.replace(compilePattern(pattern), () => replacement));
  },
};

function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'g');
  } catch {
    throw new UndecidableError('The pattern is not valid');
  }
}
