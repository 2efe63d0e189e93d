/** Generates deterministic values that satisfy a JSON schema. */
import RandExp from 'randexp';
import type { Json } from '../../common/exact-json';

type Schema = { [key: string]: Json };

/** Below this depth only required properties are generated, so that a recursive schema terminates. */
const FULL_DEPTH = 4;
const MAX_DEPTH = 32;
const MAX_SIZE = 10_000;
const FORMATS = new Map([
  ['date-time', '2025-01-01T12:00:00Z'],
  ['date', '2025-01-01'],
  ['time', '12:00:00Z'],
  ['duration', 'PT1H'],
  ['email', 'someone@example.com'],
  ['hostname', 'example.com'],
  ['uri', 'https://example.com/'],
  ['uuid', '00000000-0000-4000-8000-000000000000'],
  ['uuid4', '00000000-0000-4000-8000-000000000000'],
  ['ipv4', '192.0.2.1'],
  ['ipv6', '2001:db8::1'],
]);

const asSchema = (value: Json | undefined): Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {};
const asList = (value: Json | undefined) => (Array.isArray(value) ? value : []);
const asNumber = (value: Json | undefined, fallback: number) =>
  typeof value === 'number' || typeof value === 'bigint' ? Number(value) : fallback;

function generateMatchingString(pattern: string, minLength: number, maxLength: number) {
  let text = '';
  try {
    const generator = new RandExp(pattern);
    // Each round repeats a little more, until the text is long enough.
    for (let extra = 0; extra <= Math.min(minLength, MAX_SIZE); extra++) {
      generator.randInt = (from, to) => Math.min(from + extra, to);
      text = generator.gen();
      if (text.length >= minLength) break;
    }
  } catch {
    // Python has patterns that JavaScript cannot read.
  }
  return text.slice(0, maxLength);
}

function generateString(schema: Schema, name: string, variant: number) {
  const minLength = Math.min(asNumber(schema.minLength, 0), MAX_SIZE);
  const maxLength = asNumber(schema.maxLength, Infinity);
  if (typeof schema.pattern === 'string') return generateMatchingString(schema.pattern, minLength, maxLength);
  const text = `${variant > 0 ? `${variant + 1} ` : ''}example${name && ` ${name}`}`;
  return FORMATS.get(String(schema.format)) ?? [...text.padEnd(minLength, 'x')].slice(0, maxLength).join('');
}

function generateNumber(schema: Schema, variant: number) {
  const [exclusiveMinimum, exclusiveMaximum] = [
    asNumber(schema.exclusiveMinimum, -Infinity),
    asNumber(schema.exclusiveMaximum, Infinity),
  ];
  const [minimum, maximum] = [asNumber(schema.minimum, -Infinity), asNumber(schema.maximum, Infinity)];
  const step = asNumber(schema.multipleOf, 1);
  const first = Math.max(Math.ceil(minimum / step), Math.floor(exclusiveMinimum / step) + 1);
  const last = Math.min(Math.floor(maximum / step), Math.ceil(exclusiveMaximum / step) - 1);
  if (first > last) return (Math.max(minimum, exclusiveMinimum) + Math.min(maximum, exclusiveMaximum)) / 2;
  return Math.min(Math.max(1, first) + variant, last) * step + 0;
}

class Sampler {
  private nodeCount = 0;

  constructor(private readonly root: Schema) {}

  /** `variant` distinguishes the items of a list. */
  generateValue(rawSchema: Json | undefined, name: string, depth: number, variant = 0): Json {
    if (depth > MAX_DEPTH || this.nodeCount++ > MAX_SIZE) return null;
    const schema = this.flattenSchema(asSchema(rawSchema), depth);
    const literalValues = [
      schema.const,
      asList(schema.examples)[variant],
      asList(schema.enum)[variant] ?? asList(schema.enum)[0],
    ];
    const literalValue = literalValues.find((value) => value !== undefined);
    if (literalValue !== undefined) return literalValue;
    if (schema.default !== undefined && schema.default !== null && variant === 0) return schema.default;
    const types = Array.isArray(schema.type) ? schema.type : [schema.type ?? (schema.properties && 'object')];
    switch (types.find((type) => type !== 'null') ?? types[0]) {
      case 'object':
        return this.generateObject(schema, depth, variant);
      case 'array':
        return this.generateArray(schema, name, depth);
      case 'integer':
      case 'number':
        return generateNumber(schema, variant);
      case 'boolean':
        return variant === 0;
      case 'null':
        return null;
      default:
        return generateString(schema, name, variant);
    }
  }

  /** One schema without references and alternatives. */
  private flattenSchema(schema: Schema, depth: number, referenceDepth = 0): Schema {
    const { $ref, allOf, anyOf, oneOf, ...ownKeywords } = schema;
    const options = asList(anyOf ?? oneOf).map(asSchema);
    const option = options.find(({ type }) => (type === 'null') === depth > FULL_DEPTH) ?? options[0];
    const parts = [
      typeof $ref === 'string' ? this.resolveReference($ref) : undefined,
      option,
      ...asList(allOf).map(asSchema),
    ];
    if (referenceDepth > MAX_DEPTH || this.nodeCount++ > MAX_SIZE) return ownKeywords;
    const schemas = [
      ...parts.flatMap((part) => (part ? [this.flattenSchema(part, depth, referenceDepth + 1)] : [])),
      ownKeywords,
    ];
    const properties = schemas.flatMap((part) => Object.entries(asSchema(part.properties)));
    return {
      ...Object.fromEntries(schemas.flatMap((part) => Object.entries(part))),
      ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
      required: schemas.flatMap((part) => asList(part.required)),
    };
  }

  private resolveReference(reference: string) {
    const keys = reference.split('/').slice(1);
    return keys.reduce(
      (parent, key) => asSchema(parent[key.replaceAll('~1', '/').replaceAll('~0', '~')]),
      this.root,
    );
  }

  private generateObject(schema: Schema, depth: number, variant: number): Json {
    const properties = asSchema(schema.properties);
    const required = asList(schema.required).map(String);
    const names = depth > FULL_DEPTH ? required : [...new Set([...Object.keys(properties), ...required])];
    const entries = names.map((name) => [
      name,
      this.generateValue(properties[name], name, depth + 1, variant),
    ]);
    for (let index = entries.length; index < Math.min(asNumber(schema.minProperties, 0), MAX_SIZE); index++) {
      entries.push([`key${index + 1}`, this.generateValue(schema.additionalProperties, '', depth + 1)]);
    }
    return Object.fromEntries(entries);
  }

  private generateArray(schema: Schema, name: string, depth: number): Json {
    const tuple = asList(schema.prefixItems);
    const minLength = Math.max(asNumber(schema.minItems, 0), tuple.length, depth > FULL_DEPTH ? 0 : 1);
    const length = Math.min(minLength, asNumber(schema.maxItems, Infinity), MAX_SIZE);
    return Array.from({ length }, (_, index) =>
      this.generateValue(tuple[index] ?? schema.items, name, depth + 1, index),
    );
  }
}

export function generateSample(schema: Json): Json {
  return new Sampler(asSchema(schema)).generateValue(schema, '', 0);
}

/** Returns the default result for a stubbed `tool`. */
export function createStubResult(tool: string, outputSchema: Json | undefined): Json {
  return outputSchema === undefined ? `A stand-in for the result of ${tool}.` : generateSample(outputSchema);
}
