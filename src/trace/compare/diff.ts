import { structuredPatch } from 'diff';

const MAX_DIFF_LINES = 60;
const MAX_LINE_WIDTH = 400;
const TIMEOUT_MS = 500;

/** Formats a line diff with two lines of context. Long lines are truncated around their first difference. */
export function formatDiff(recorded: string, current: string) {
  const options = { context: 2, timeout: TIMEOUT_MS };
  const hunks = structuredPatch('', '', `${recorded}\n`, `${current}\n`, '', '', options)?.hunks;
  const lines = hunks?.flatMap((hunk, hunkIndex) => [...(hunkIndex > 0 ? [' …'] : []), ...hunk.lines]) ?? [
    `-${recorded}`,
    `+${current}`,
  ];
  const [removed = '', added = ''] = ['-', '+'].map((sign) => lines.find((line) => line.startsWith(sign)));
  let commonPrefixLength = 1;
  while (commonPrefixLength < removed.length && removed[commonPrefixLength] === added[commonPrefixLength])
    commonPrefixLength++;
  const displayedLines = lines.slice(0, MAX_DIFF_LINES).map((line) => {
    const startOffset =
      line.length > MAX_LINE_WIDTH && (line === removed || line === added)
        ? Math.max(1, commonPrefixLength - MAX_LINE_WIDTH / 4)
        : 1;
    return `${line[0]} ${startOffset > 1 ? '…' : ''}${line.slice(startOffset, startOffset + MAX_LINE_WIDTH)}${line.length > startOffset + MAX_LINE_WIDTH ? '…' : ''}`;
  });
  return [...displayedLines, ...(lines.length > MAX_DIFF_LINES ? ['  …'] : [])].join('\n');
}
