/** The responses of the rehearsal's stub model. */

import type { Json } from '../../common/exact-json';
import { stringifyJson } from '../../common/exact-json';
import { formatCount } from '../../common/format-count';
import type { MessagePart, ToolDefinition } from '../../trace/events';
import { generateSample } from './sample';

/** Well under the 128 calls that one program may make. */
const CALLS_PER_PROGRAM = 50;

export interface SpawnArguments {
  name: string;
  config_name: string;
  message: string;
}

export function createCallPart(id: string, name: string, input: Json): MessagePart {
  return { type: 'call', id, name, arguments: stringifyJson(input) };
}

/** A call that fails does not keep the others from being made. The program returns the errors by label. */
function createProgram(calls: { label: string; code: string }[]) {
  const lines = calls.map(({ label, code }) => `  await attempt(${stringifyJson(label)}, () => ${code});`);
  return [
    'async function main() {',
    '  const errors = [];',
    '  const attempt = async (label, call) => {',
    '    try { await call(); } catch (error) { errors.push([label, String(error?.message ?? error)]); }',
    '  };',
    ...lines,
    '  return errors;',
    '}',
  ].join('\n');
}

/** Calls each tool once and starts each subagent once. A spawn's label is `spawn` and its declared name. */
export function createRehearsalCalls(
  tools: ToolDefinition[],
  spawns: SpawnArguments[],
  nextId: () => string,
): MessagePart[] {
  const programmatic = tools.filter(({ group }) => group !== undefined);
  const direct = tools.filter(({ group }) => group === undefined);
  const programCalls = [
    ...programmatic.map(({ group, name, input }) => ({
      label: name,
      code: `tools.${group}.${name}(${stringifyJson(generateSample(input))})`,
    })),
    ...spawns.map((spawn) => ({
      label: `spawn ${spawn.config_name}`,
      code: `tools.agents.spawn(${stringifyJson(spawn)})`,
    })),
  ];
  const calls = direct.map(({ name, input }) => createCallPart(nextId(), name, generateSample(input)));
  for (let offset = 0; offset < programCalls.length; offset += CALLS_PER_PROGRAM) {
    calls.push(
      createCallPart(nextId(), 'run_typescript', {
        code: createProgram(programCalls.slice(offset, offset + CALLS_PER_PROGRAM)),
      }),
    );
  }
  return calls;
}

/** Each provider nests the schema of a typed result differently. */
function findResponseSchema(format: Json | undefined): Json | undefined {
  if (typeof format !== 'object' || format === null || Array.isArray(format)) return undefined;
  return (
    format.schema ?? format.schema_definition ?? Object.values(format).map(findResponseSchema).find(Boolean)
  );
}

export function createFinalAnswer(
  responseFormat: Json | undefined,
  tools: number,
  subagents: number,
): MessagePart {
  const schema = findResponseSchema(responseFormat);
  const actions = [
    tools > 0 && `called ${formatCount(tools, 'tool')}`,
    subagents > 0 && `started ${formatCount(subagents, 'subagent')}`,
  ].filter(Boolean);
  const text =
    actions.length > 0
      ? `Rehearsal: ${actions.join(' and ')}.`
      : 'Rehearsal: had no tool or subagent to try.';
  return { type: 'text', text: schema === undefined ? text : stringifyJson(generateSample(schema)) };
}
