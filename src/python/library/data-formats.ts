/** JSON, TOML and YAML as Python reads them. An integer is a bigint, since JavaScript reads 1.0 and 1 alike. */
import { FAILSAFE_SCHEMA, load, Type } from 'js-yaml';
import { parse } from 'smol-toml';

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const INTEGER_MARK = '\0integer ';

export function parsePythonJson(text: string): unknown {
  // Validate first: the second parse would accept an integer as an object key.
  JSON.parse(text);
  const marked = text.replace(JSON_STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) ? JSON.stringify(INTEGER_MARK + token) : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(INTEGER_MARK)
      ? BigInt(value.slice(INTEGER_MARK.length))
      : value,
  );
}

export function parseToml(text: string): unknown {
  return parse(text, { integersAsBigInt: true });
}

function defineScalarType(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const matchesPattern = (text: string | null) => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${name}`, { kind: 'scalar', resolve: matchesPattern, construct });
}

/** PyYAML follows YAML 1.1, where `no` is a boolean and `1e3` is text. */
const PYYAML = FAILSAFE_SCHEMA.extend({
  implicit: [
    defineScalarType('null', /^(~|null|Null|NULL|)$/, () => null),
    defineScalarType(
      'bool',
      /^([Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/,
      (text) => /^(yes|true|on)$/i.test(text),
    ),
    defineScalarType('int', /^[-+]?(0|[1-9][\d_]*)$/, (text) => BigInt(text.replaceAll('_', ''))),
    defineScalarType('float', /^([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?$/, (text) =>
      Number(text.replaceAll('_', '')),
    ),
    defineScalarType('merge', /^<<$/, (text) => text),
    // Dates, non-decimal numbers, infinity and NaN are not supported.
    defineScalarType(
      'timestamp',
      /^[-+]?(0[bx]?[\da-f_]+|\d[\d_]*(:\d\d?)+(\.\d*)?|\.inf|\.nan)$|^\d{4}-\d\d?-\d\d?([t\s]|$)/i,
      () => new Date(0),
    ),
  ],
});

export function parseYaml(text: string): unknown {
  // PyYAML keeps the last of two equal keys.
  return load(text, { schema: PYYAML, json: true }) ?? null;
}
