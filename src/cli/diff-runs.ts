import { statSync } from 'node:fs';
import { stringifyJson } from '../common/exact-json';
import { truncateToLine } from '../common/truncate-to-line';
import { resolveRunFile } from '../otlp/resolve-run-file';
import { compareRuns, loadRun } from '../trace/compare/compare-runs';
import { formatChangeExcerpt } from '../trace/compare/excerpt';
import { formatMetricChange, METRIC_COLUMNS } from '../trace/compare/metrics';
import {
  type Change,
  formatChangeSubject,
  formatComparisonSummary,
  type RunComparison,
} from '../trace/compare/report';
import { escapeForTerminal } from '../trace/terminal-text';
import { ExitCode } from './exit-code';

async function loadRunForDiff(path: string) {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file at ${path}.`);
  return { ...(await loadRun(await resolveRunFile(path))), path };
}

function formatTable({ instances, before, after }: RunComparison) {
  const totalRow = { label: 'Whole run', depth: 0, before, after, changes: [] };
  const rows = [
    ['  Agent', ...Object.keys(METRIC_COLUMNS)],
    ...[...instances, totalRow].map(({ label, depth, before, after, changes }) => [
      `${!before ? '+' : !after ? '-' : changes.length > 0 ? '~' : ' '} ${'  '.repeat(depth)}${truncateToLine(label, 60)}`,
      ...Object.values(METRIC_COLUMNS).map((formatter) => formatMetricChange(formatter, before, after)),
    ]),
  ];
  const widths = rows[0]?.map((_, columnIndex) =>
    rows.reduce((maxWidth, row) => Math.max(maxWidth, row[columnIndex]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, columnIndex) =>
          cell[columnIndex === 0 ? 'padEnd' : 'padStart'](widths?.[columnIndex] ?? 0),
        )
        .join('   '),
    )
    .join('\n');
}

function formatChangeParagraph(heading: string, change: Change) {
  return `${heading}\n${formatChangeExcerpt(change).replace(/^/gm, '  ')}`;
}

function formatComparison(comparison: RunComparison) {
  const { before, after, first, instances } = comparison;
  const changes = instances.flatMap(({ label, changes }) =>
    changes
      .filter((change) => change !== first?.change)
      .map((change) => formatChangeParagraph(`${label}: ${formatChangeSubject(change)}`, change)),
  );
  return [
    `- ${before.path}\n+ ${after.path}`,
    formatTable(comparison),
    ...(first ? [formatChangeParagraph(`First difference. ${first.text}`, first.change)] : []),
    ...changes,
    formatComparisonSummary(comparison),
  ].join('\n\n');
}

export async function diffRuns(first: string, second: string, { json }: { json?: boolean }) {
  const comparison = compareRuns(await loadRunForDiff(first), await loadRunForDiff(second));
  process.stdout.write(
    `${json ? stringifyJson(comparison, 2) : escapeForTerminal(formatComparison(comparison))}\n`,
  );
  return comparison.same ? ExitCode.success : ExitCode.failure;
}
