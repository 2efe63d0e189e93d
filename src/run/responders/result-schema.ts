import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Json } from '../../common/exact-json';
import { roundIntegers } from '../../common/exact-json';
import { truncateToLine } from '../../common/truncate-to-line';

const MAX_VIOLATIONS = 5;

/** These match all of Unicode in Python, and only ASCII in JavaScript. */
const UNICODE_CLASS = /\\[wdb]/i;

/** Compiles a schema's `pattern`. Text is accepted where JavaScript cannot evaluate it as Python does. */
function compilePattern(pattern: string, flags: string) {
  try {
    const expression = new RegExp(pattern, flags);
    const hasUnicodeClass = UNICODE_CLASS.test(pattern);
    const test = (text: string) => expression.test(text) || (hasUnicodeClass && /\P{ASCII}/u.test(text));
    // Ajv caches a compiled pattern by its string form.
    return { test, toString: () => pattern };
  } catch {
    return { test: () => true, toString: () => pattern };
  }
}

/** How `value` violates a tool's result schema, or undefined. Throws when `schema` cannot be compiled. */
export function findSchemaViolations(schema: Json, value: Json): string | undefined {
  // MCP servers often declare draft 7, whose tuples are invalid in 2020-12.
  const Validator = /\/draft-0[67]\//.test(String(Object(schema).$schema)) ? Ajv : Ajv2020;
  const ajv = new Validator({
    strict: false,
    validateSchema: false,
    // `format` is only an annotation in JSON Schema 2020-12, and Pydantic's formats are wider than the RFCs'.
    validateFormats: false,
    allErrors: true,
    code: { regExp: Object.assign(compilePattern, { code: 'compilePattern' }) },
  });
  const validate = ajv.compile(Object(roundIntegers(schema)));
  if (validate(roundIntegers(value))) return undefined;
  return truncateToLine(
    ajv.errorsText(validate.errors?.slice(0, MAX_VIOLATIONS), { dataVar: 'result' }),
    600,
  );
}
