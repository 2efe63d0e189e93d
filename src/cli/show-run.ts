import { statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { stringifyJson } from '../common/exact-json';
import { formatCount } from '../common/format-count';
import { resolveRunFile } from '../otlp/resolve-run-file';
import { renderNotices, renderTotals, renderTree } from '../trace/render-tree';
import type { RunIndex } from '../trace/run-index';
import { MODE_NAMES } from '../trace/span-text';
import { openRunFile } from '../trace/store/run-file';
import { summarizeRun } from '../trace/summary';
import { escapeForTerminal } from '../trace/terminal-text';

function formatRun(index: RunIndex, { agents, ids }: ShowOptions) {
  const { header, end } = index;
  const program = header?.program?.file ?? header?.program?.module;
  const heading = `${MODE_NAMES[header?.mode ?? 'live']}${program ? ` of ${program}` : ''}: ${index.status}`;
  const paragraphs = [
    [heading, renderTotals(index), ...renderNotices(index)],
    renderTree(index, { steps: !agents, ids, width: process.stdout.columns }),
    [end?.failure?.traceback?.trimEnd(), end?.failure?.message ?? end?.text ?? index.text].filter(Boolean),
  ];
  return escapeForTerminal(
    paragraphs
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n'),
  );
}

export interface ShowOptions {
  json?: boolean;
  agents?: boolean;
  ids?: boolean;
  otlp?: boolean;
  otlpProtobuf?: boolean;
}

export async function showRun(path: string, options: ShowOptions) {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file at ${path}.`);
  const runFile = await resolveRunFile(path);
  const { file, index } = await openRunFile(runFile);
  if (file.damagedLines > 0) {
    process.stderr.write(
      `agent-tree: skipped ${formatCount(file.damagedLines, 'damaged line')} in ${path}\n`,
    );
  }
  if (options.otlp || options.otlpProtobuf) {
    const { exportRunFile } = await import('../otlp/otlp-file');
    return pipeline(exportRunFile(runFile, options.otlp ? 'json' : 'protobuf'), process.stdout, {
      end: false,
    });
  }
  const text = options.json ? stringifyJson(summarizeRun(index), 2) : formatRun(index, options);
  process.stdout.write(`${text}\n`);
}
