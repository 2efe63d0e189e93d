import { mapSpans } from '../protocol/spans';
import { createRangeMapper } from '../python/edit/move-range';
import { LineIndex } from '../python/span';
import type { SourceSpan } from '../tree/model';

export type SpanMapper = (span: SourceSpan) => SourceSpan;

/** Maps spans in the text `before` to the text `after`. */
export function createSpanMapper(before: string, after: string): SpanMapper {
  const mapRange = createRangeMapper(before, after);
  const lines = new LineIndex(after);
  return (span) => {
    const [start, end] = mapRange(span.start, span.end);
    const endPosition = lines.getPosition(end);
    return {
      file: span.file,
      start,
      end,
      ...lines.getPosition(start),
      endLine: endPosition.line,
      endColumn: endPosition.column,
    };
  };
}

/** A copy of the JSON value `data`, with each span mapped by its file's mapper. */
export function moveSpans<T>(data: T, mappers: ReadonlyMap<string, SpanMapper>): T {
  if (mappers.size === 0) return data;
  return mapSpans(data, (span) => mappers.get(span.file)?.(span) ?? span) as T;
}
