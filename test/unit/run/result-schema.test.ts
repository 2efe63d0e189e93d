import { expect, test, vi } from 'vitest';
import { OfferedTools } from '../../../src/run/responders/offered-tools';
import { ToolModes } from '../../../src/run/responders/tool-modes';

async function findStopMessage(schema, value) {
  vi.spyOn(OfferedTools.prototype, 'getOutputSchema').mockReturnValue(schema);
  const modes = new ToolModes({ pay: { mode: 'return', value } }, undefined as never, undefined as never);
  const stop = vi.fn();
  modes.attach({ stop } as never);
  await modes.before({ kind: 'model', instance: '/root', name: 'm' } as never, new AbortController().signal);
  return stop.mock.calls[0]?.[0].message;
}

const PYTHON_SCHEMA = {
  properties: { id: { pattern: '(?P<id>a)\\Z' }, name: { pattern: '^\\w+$' }, total: { type: 'integer' } },
};
const TUPLE_SCHEMA = { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'integer' }] };

test.each([
  [PYTHON_SCHEMA, { id: 'a', name: 'Zoé', total: 1 }],
  [TUPLE_SCHEMA, [1]],
])('a valid stub is accepted: %j', async (schema, value) => {
  expect(await findStopMessage(schema, value)).toBeUndefined();
});

test.each([
  [PYTHON_SCHEMA, { id: 'a', total: 'one' }, 'result/total must be integer'],
  [PYTHON_SCHEMA, { name: 'a b' }, 'result/name must match pattern'],
  [TUPLE_SCHEMA, ['one'], 'result/0 must be integer'],
  [{ $ref: '#/$defs/Missing' }, 1, 'could not be checked'],
])('an invalid or unverifiable stub stops the run: %j, %j', async (schema, value, expected) => {
  expect(await findStopMessage(schema, value)).toContain(expected);
});
