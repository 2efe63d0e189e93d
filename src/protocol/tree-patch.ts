/**
 * The format in which a tree and its problems go from the analysis process to the extension host and the
 * graph page: small JSON fragments, each sent only when it changes.
 */
import * as z from 'zod';
import { type LineTable, lineTableSchema } from './line-ids';

export const HEADER_KEY = 'head';
/** A fragment key is one of these prefixes followed by a node path. */
export const [NODE_PREFIX, FIELDS_PREFIX, PROBLEMS_PREFIX, HINTS_PREFIX] = [
  'node:',
  'fields:',
  'problems:',
  'hints:',
];

/** Has no offsets, because one keystroke changes all later offsets. */
export type PackedSpan = [lineId: number, column: number, endLineId: number, endColumn: number];

/** A serialized tree. Diffing and forwarding it needs only string comparisons. */
export interface PackedTree {
  lines: LineTable;
  fragments: ReadonlyMap<string, { readonly json: string }>;
}

export const treePatchSchema = z.object({
  /** Whether the patch is complete, and independent of earlier patches. */
  isSnapshot: z.boolean(),
  /** Absent when no line has moved. */
  lines: lineTableSchema.optional(),
  /**
   * UTF-8 lines of JSON, alternating keys and fragments. VS Code would escape a string twice more when
   * posting it to a webview.
   */
  changed: z.instanceof(Uint8Array),
  removed: z.array(z.string()),
});
export type TreePatch = z.infer<typeof treePatchSchema>;

export function diffTree(previous: PackedTree | undefined, { lines, fragments }: PackedTree): TreePatch {
  let changed = '';
  fragments.forEach(({ json }, key) => {
    if (json !== previous?.fragments.get(key)?.json) changed += `${JSON.stringify(key)}\n${json}\n`;
  });
  return {
    isSnapshot: !previous,
    lines: lines === previous?.lines ? undefined : lines,
    changed: new TextEncoder().encode(changed),
    removed: [...(previous?.fragments.keys() ?? [])].filter((key) => !fragments.has(key)),
  };
}

const NEWLINE = 10;

/** Decodes each line separately, because a slice of one long string would retain the whole string. */
export function* decodeFragments({ changed }: TreePatch): Generator<[key: string, json: string]> {
  const decoder = new TextDecoder();
  let offset = 0;
  const readLine = () => {
    const start = offset;
    offset = changed.indexOf(NEWLINE, start) + 1 || changed.length;
    return decoder.decode(changed.subarray(start, offset - 1));
  };
  while (offset < changed.length) yield [JSON.parse(readLine()), readLine()];
}
