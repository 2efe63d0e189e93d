import { diffLines, diffWordsWithSpace } from 'diff';
import type { TextEdit } from './text-edit';

/** Above this many changed lines or words, the diff is too slow and a single replacement is used. */
const MAX_CHANGES = 500;

/** Small edits that turn `before` into `after`, in order. */
export function diffText(
  before: string,
  after: string,
  granularity: 'lines' | 'words' = 'lines',
): TextEdit[] {
  if (before === after) return [];
  const fullEdit = trimEdit(before, { start: 0, end: before.length, text: after });
  const [oldText, options] = [before.slice(fullEdit.start, fullEdit.end), { maxEditLength: MAX_CHANGES }];
  const parts =
    granularity === 'lines'
      ? diffLines(oldText, fullEdit.text, options)
      : diffWordsWithSpace(oldText, fullEdit.text, options);
  if (!parts) return [fullEdit];

  const edits: TextEdit[] = [];
  let offset = fullEdit.start;
  for (const { value, added, removed } of parts) {
    if (added || removed) {
      if (edits.at(-1)?.end !== offset) edits.push({ start: offset, end: offset, text: '' });
      const edit = edits.at(-1) as TextEdit;
      if (added) edit.text += value;
      else edit.end += value.length;
    }
    if (!added) offset += value.length;
  }
  return edits.map((edit) => trimEdit(before, edit));
}

/** Trims the prefix and suffix that the edit leaves unchanged. */
function trimEdit(before: string, { start, end, text }: TextEdit): TextEdit {
  const maxCommonLength = Math.min(end - start, text.length);
  let prefixLength = 0;
  while (prefixLength < maxCommonLength && before[start + prefixLength] === text[prefixLength])
    prefixLength++;
  if (prefixLength > 0 && (isInsidePair(before, start + prefixLength) || isInsidePair(text, prefixLength)))
    prefixLength--;
  let suffixLength = 0;
  while (
    suffixLength < maxCommonLength - prefixLength &&
    before[end - 1 - suffixLength] === text[text.length - 1 - suffixLength]
  )
    suffixLength++;
  if (
    suffixLength > 0 &&
    (isInsidePair(before, end - suffixLength) || isInsidePair(text, text.length - suffixLength))
  )
    suffixLength--;
  return {
    start: start + prefixLength,
    end: end - suffixLength,
    text: text.slice(prefixLength, text.length - suffixLength),
  };
}

/** An editor has no position inside a CRLF or a surrogate pair. */
function isInsidePair(text: string, offset: number): boolean {
  return /^(\r\n|[\ud800-\udbff][\udc00-\udfff])$/.test(text.slice(offset - 1, offset + 1));
}
