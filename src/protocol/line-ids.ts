/**
 * Spans are serialized with line ids instead of line numbers, so inserting a line changes only the line
 * table.
 */
import * as z from 'zod';
import { getCommonPrefixLength } from '../common/common-prefix';

export const lineTableSchema = z.object({
  files: z.array(z.string()),
  /** Two numbers per id: the index in `files` and the current line number. */
  locations: z.instanceof(Int32Array),
});
export type LineTable = z.infer<typeof lineTableSchema>;

export type FileTextGetter = (file: string) => string | undefined;

interface FileLineIds {
  text: string;
  /** Indexed by line number. Sparse: only lines at which a span starts or ends have an id. */
  ids: number[];
}

export class LineIds {
  private readonly files = new Map<string, FileLineIds>();
  private readonly freeIds: number[] = [];
  private idCount = 0;
  private cachedTable: LineTable | undefined;

  constructor(private readonly getText: FileTextGetter) {}

  getLineId(file: string, line: number): number {
    const { ids } = this.files.get(file) ?? this.addFile(file);
    if (ids[line] === undefined) {
      ids[line] = this.freeIds.pop() ?? this.idCount++;
      this.cachedTable = undefined;
    }
    return ids[line];
  }

  /**
   * Treats all edits of a file as one contiguous change. If they were not, some spans get new ids and are
   * sent again.
   */
  syncWithEdits(): void {
    for (const [file, entry] of this.files) {
      const text = this.getText(file) ?? '';
      if (text === entry.text) continue;
      const lineDelta = countLines(text) - countLines(entry.text);
      if (lineDelta !== 0) this.shiftIds(entry, countCommonPrefixLines(entry.text, text), lineDelta);
      entry.text = text;
    }
  }

  /** Cached until an id is allocated or its line changes. */
  get table(): LineTable {
    if (this.cachedTable) return this.cachedTable;
    const locations = new Int32Array(this.idCount * 2);
    for (const [index, { ids }] of [...this.files.values()].entries()) {
      ids.forEach((id, line) => {
        locations[id * 2] = index;
        locations[id * 2 + 1] = line;
      });
    }
    this.cachedTable = { files: [...this.files.keys()], locations };
    return this.cachedTable;
  }

  private addFile(file: string): FileLineIds {
    const entry = { text: this.getText(file) ?? '', ids: [] };
    this.files.set(file, entry);
    return entry;
  }

  private shiftIds(entry: FileLineIds, startLine: number, lineDelta: number): void {
    const { ids } = entry;
    if (startLine >= ids.length) return;
    if (lineDelta > 0) entry.ids = ids.slice(0, startLine).concat(new Array(lineDelta), ids.slice(startLine));
    else ids.splice(startLine, -lineDelta).forEach((id) => void this.freeIds.push(id));
    this.cachedTable = undefined;
  }
}

function countLines(text: string): number {
  let lineCount = 0;
  for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) lineCount++;
  return lineCount;
}

function countCommonPrefixLines(a: string, b: string): number {
  return countLines(a.slice(0, getCommonPrefixLength(a, b)));
}
