import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GeneratedIdMapper } from '../../../src/run/replay/generated-id-mapper';
import { formatDiff } from '../../../src/trace/compare/diff';
import { TextComparator } from '../../../src/trace/compare/text-comparator';
import { Masker } from '../../../src/trace/masking/masker';
import { listMaskedNames, Unmasker } from '../../../src/trace/masking/unmasker';

const secrets = [{ name: 'SHOP_KEY', value: 'to"days-value' }];

test.for([
  ['Use [masked:SHOP_KEY] now.', 'Use to"days-value now.', true],
  ['Use [masked:OTHER_KEY] now.', 'Use None now.', true],
  ['Use [masked:OTHER_KEY]', 'Use it, and be rude', false],
  ['Use [masked:OTHER_KEY] now.', 'Use None later.', false],
  ['In /old/shop/data.', 'In /new/clone/data.', true],
  ['On 2026-01-02.\r\nGo.', 'On 2027-05-06.\nGo.', true],
  ['On 2026-01-02. Go.', 'On 2027-05-06. Stop.', false],
] as const)('%j and %j are equivalent: %s', ([recorded, current, isEquivalent]) => {
  const textComparator = new TextComparator(secrets, ['\\d{4}-\\d\\d-\\d\\d']);
  textComparator.addMovedDirectory('/old/shop', '/new/clone');
  expect(textComparator.compareNormalized(recorded, current) === undefined).toBe(isEquivalent);
});

test('texts without masks are equivalent only when they are equal', () => {
  const text = fc.stringMatching(/^[a-c .[\]]{0,8}$/);
  fc.assert(
    fc.property(
      text,
      text,
      (a, b) => (new TextComparator([]).compareNormalized(a, b) === undefined) === (a === b),
    ),
    { seed: 1, numRuns: 500 },
  );
});

test('unmasking reverses masking, also inside the JSON of a call', () => {
  const value = { text: 'a to"days-value b', arguments: JSON.stringify({ key: 'to"days-value' }) };
  const masked = new Masker(secrets).maskJson(value);
  expect(listMaskedNames(masked)).toEqual(['SHOP_KEY', 'SHOP_KEY']);
  expect(new Unmasker(secrets).unmask(masked)).toEqual(value);
  expect(new Unmasker([]).unmask(masked)).toEqual(masked);
});

test('a change far into a long line is in the diff', () => {
  const start = 'x'.repeat(5000);
  expect(formatDiff(`${start} old`, `${start} new`)).toMatch(/^- …x+ old\n\+ …x+ new$/);
});

const [RECORDED_ID, CURRENT_ID, RECORDED_ID_2, CURRENT_ID_2, CUSTOMER, OTHER_CUSTOMER] = [...'abcdef'].map(
  (digit) => `${digit.repeat(8)}-1111-4222-8333-b302099a8057`,
);

function createIdComparator(recordedFreshIds) {
  const idMapper = new GeneratedIdMapper(recordedFreshIds);
  idMapper.attach({ freshIds: new Set([CURRENT_ID, CURRENT_ID_2]) });
  const textComparator = new TextComparator([], [], idMapper);
  return {
    ids: idMapper,
    isEquivalent: (recorded, current) => textComparator.compareNormalized(recorded, current) === undefined,
  };
}

test.for([
  ['both are fresh', RECORDED_ID, CURRENT_ID, true],
  ['both are fresh, in capitals', RECORDED_ID.toUpperCase(), CURRENT_ID.toUpperCase(), true],
  ['neither is fresh', CUSTOMER, OTHER_CUSTOMER, false],
  ['only the recorded one is fresh', RECORDED_ID, CUSTOMER, false],
  ['only the current one is fresh', CUSTOMER, CURRENT_ID, false],
  [
    'a served text repeats the recorded one',
    `${RECORDED_ID} ${RECORDED_ID}`,
    `${CURRENT_ID} ${RECORDED_ID}`,
    true,
  ],
  ['one has become two', `${RECORDED_ID} ${RECORDED_ID}`, `${CURRENT_ID} ${CURRENT_ID_2}`, false],
  ['two have become one', `${RECORDED_ID} ${RECORDED_ID_2}`, `${CURRENT_ID} ${CURRENT_ID}`, false],
])('ids where %s', ([, recorded, current, isEquivalent]) => {
  expect(
    createIdComparator([RECORDED_ID, RECORDED_ID_2]).isEquivalent(`Id ${recorded}.`, `Id ${current}.`),
  ).toBe(isEquivalent);
});

test('where a recording does not list its fresh ids, the current ones decide', () => {
  expect(createIdComparator(undefined).isEquivalent(RECORDED_ID, CURRENT_ID)).toBe(true);
  expect(createIdComparator(undefined).isEquivalent(CUSTOMER, OTHER_CUSTOMER)).toBe(false);
});

test('id pairs are stable, and replayed values get the current ids', () => {
  const { ids: idMapper, isEquivalent } = createIdComparator([RECORDED_ID, RECORDED_ID_2]);
  expect(isEquivalent(`Unlike ${RECORDED_ID}`, `Other ${CURRENT_ID_2}`)).toBe(false);
  expect(isEquivalent(`${RECORDED_ID} or ${RECORDED_ID_2}`, `${CURRENT_ID} or ${CURRENT_ID_2}`)).toBe(true);
  expect(isEquivalent(`Take ${RECORDED_ID}`, `Take ${CURRENT_ID_2}`)).toBe(false);
  expect(idMapper.replaceRecordedIds({ output: [RECORDED_ID_2, CUSTOMER] })).toEqual({
    output: [CURRENT_ID_2, CUSTOMER],
  });
});

test('an id from a live result is compared as text, unless it is already paired', () => {
  const { ids: idMapper, isEquivalent } = createIdComparator([RECORDED_ID, RECORDED_ID_2]);
  expect(isEquivalent(`Session ${RECORDED_ID}`, `Session ${CURRENT_ID}`)).toBe(true);
  idMapper.observe({ type: 'stepStart', step: 's1', kind: 'tool' });
  idMapper.observe({ type: 'stepEnd', step: 's1', output: `Made ${CURRENT_ID_2} in ${CURRENT_ID}` });
  expect(isEquivalent(`Log ${RECORDED_ID}`, `Log ${CURRENT_ID}`)).toBe(true);
  expect(isEquivalent(`Order ${RECORDED_ID_2}`, `Order ${CURRENT_ID_2}`)).toBe(false);
});
