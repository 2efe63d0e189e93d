import { expect, test } from 'vitest';
import { formatDifference } from '../../../src/run/replay/difference';
import { ModelRequestIndex } from '../../../src/run/replay/model-request-index';
import { RecordingComparator } from '../../../src/run/replay/recording-comparator';
import { TextComparator } from '../../../src/trace/compare/text-comparator';

test.each([
  ['instructions', 'instructionsChanged', 'has other instructions'],
  ['model', 'settingChanged', 'has other settings (model)'],
  ['instructions_limit', 'settingChanged', 'has other settings (instructions_limit)'],
])('a change of the setting %s has the code %s', (name, code, text) => {
  const comparator = new RecordingComparator(
    new TextComparator([]),
    new ModelRequestIndex(),
    new ModelRequestIndex(),
  );
  const difference = comparator.compareSettings({ [name]: 'a' }, { [name]: 'b' }, 'all');
  expect(difference).toMatchObject({ code, recorded: 'a', now: 'b' });
  expect(difference && formatDifference(difference)).toBe(text);
});
