import { Analyser } from '../../../src/analysis/analyser';
import { Workspace } from '../../../src/analysis/workspace';
import { importRun } from '../../../src/otlp/import-run';
import { readRequest } from '../../../src/otlp/otlp-span';
import { SpanSet } from '../../../src/otlp/span-set';
import { toProjectPath } from '../../../src/project/paths';
import type { RunEvent } from '../../../src/trace/events';
import { RunIndex } from '../../../src/trace/run-index';
import { loadTestParser } from '../../support/python';
import { createExportRequest } from '../../support/spans';
import { createTempDirectory } from '../../support/temp-directory';

export function importRawSpans(spans: unknown[], trees = []) {
  const spanSet = new SpanSet();
  spanSet.add(readRequest(createExportRequest(spans)));
  return importRun(spanSet, { source: 'a test', trees });
}

export function buildRunIndex(events: readonly RunEvent[]) {
  const index = new RunIndex();
  for (const event of events) index.add(event);
  return index;
}

export async function analyzeProjectFiles(files: Record<string, string>) {
  return new Analyser(
    new Workspace([toProjectPath(createTempDirectory(files))], await loadTestParser(), 'mistralai'),
  ).analyse();
}
