import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSpanMapper } from '../../../src/server/move-spans';

const textArbitrary = fc
  .array(fc.constantFrom('a', ' ', '\n', '\r\n', '(', '😀'))
  .map((parts) => parts.join(''));

test('a span still covers its text, whatever is typed on the lines before and after it', () => {
  fc.assert(
    fc.property(
      textArbitrary,
      textArbitrary,
      textArbitrary,
      textArbitrary,
      (head, tail, newHead, newTail) => {
        const after = `${newHead}\nX=WORD,\n${newTail}`;
        const start = head.length + 3;
        const span = { file: 'f', start, end: start + 4, line: 0, column: 0, endLine: 0, endColumn: 0 };
        for (const text of [`${newHead}\nX=WORD,\n${tail}`, `${head}\nX=WORD,\n${newTail}`]) {
          const moved = createSpanMapper(`${head}\nX=WORD,\n${tail}`, text)(span);
          expect(text.slice(moved.start, moved.end)).toBe('WORD');
          expect(text.split('\n')[moved.line].slice(moved.column, moved.endColumn)).toBe('WORD');
        }
        const { start: from, end: to } = createSpanMapper(`${head}\nX=WORD,\n${tail}`, after)(span);
        expect(from <= to && to <= after.length).toBe(true);
      },
    ),
    { seed: 4 },
  );
});

test('a span follows its line when that is moved, and is empty when it is deleted', () => {
  const lines = [
    '    connectors=[],',
    '    effort="lots",',
    '    max_turns=2,',
    '    max_tokens=20,',
    '    tools=[a],',
  ];
  const indexArbitrary = fc.nat(lines.length - 1);
  fc.assert(
    fc.property(indexArbitrary, indexArbitrary, fc.constantFrom('\n', '\r\n'), (from, to, lineEnding) => {
      const createText = (body: string[], tail: string) => ['f(', ...body, ')', tail].join(lineEnding);
      const remainingLines = lines.toSpliced(from, 1);
      const [before, after] = [
        createText(lines, ''),
        createText(remainingLines.toSpliced(to, 0, lines[from]), 'x = ('),
      ];
      for (const line of lines) {
        const start = before.indexOf(line) + line.indexOf('=') + 1;
        const span = { file: 'f', start, end: before.indexOf(line) + line.length - 1 };
        const moved = createSpanMapper(before, after)(span);
        expect(after.split(lineEnding)[moved.line]).toBe(line);
        expect(after.slice(moved.start, moved.end)).toBe(before.slice(span.start, span.end));
        const deletedSpan = createSpanMapper(before, createText(remainingLines, 'x = ('))(span);
        expect(deletedSpan.start === deletedSpan.end).toBe(line === lines[from]);
      }
    }),
    { seed: 4 },
  );
});
