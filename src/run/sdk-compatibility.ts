/** Recognises a file written for a later SDK than the pre-release that is installed. */
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { RunError, RunFailure } from '../trace/events';
import { parseLaterSdkUsage } from '../trace/sdk-text';
import { detectRelease } from '../tree/releases';

const IMPORT_LINE_PATTERN =
  /^(\s*)(?:from\s+mistralai\s+import\s+agents(?:\s+as\s+(\w+))?|import\s+mistralai\.agents\s+as\s+(\w+))\s*(#.*)?$/;

/**
 * If `line` imports the SDK in a form that the pre-release lacks, returns an import that works on every
 * release.
 */
export function getCompatibleImport(line: string) {
  const [, indent, fromAlias, moduleAlias, comment] = IMPORT_LINE_PATTERN.exec(line) ?? [];
  if (indent === undefined) return undefined;
  const alias = fromAlias ?? moduleAlias ?? 'agents';
  const aliasClause = alias === 'agents' ? '' : ` as ${alias}`;
  return `${indent}from mistralai.agents import agents${aliasClause}${comment ? `  ${comment}` : ''}`;
}

/** Finds the import in `file` that the pre-release does not support, and its replacement. */
function findImportFix(file: string) {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(file));
  } catch {
    return undefined;
  }
  const lines = text.split(/\r\n?|\n/);
  const line = lines.findIndex((candidate) => IMPORT_LINE_PATTERN.test(candidate));
  const replacement = getCompatibleImport(lines[line] ?? '');
  return replacement === undefined ? undefined : { source: { file, line }, replacement };
}

export function detectOutdatedSdk(error: RunError, sdk: string | undefined): RunFailure | undefined {
  if (detectRelease({ getVersion: () => sdk }).id !== 'rc11') return undefined;
  const usage = parseLaterSdkUsage(error);
  if (!usage) return undefined;
  const importFix = usage === 'import' && error.source ? findImportFix(error.source.file) : undefined;
  const source = importFix?.source ?? error.source;
  const location = source ? `${basename(source.file)}:${source.line + 1}` : 'This code';
  const advice = importFix
    ? `Upgrade it, or write "${importFix.replacement.trim()}", which works on every release.`
    : `Upgrade it to 1.2.1 or later. ${error.code}: ${error.message}`;
  const message = `${location} is written for a later SDK than mistralai-agents ${sdk}. ${advice}`;
  return { ...error, ...importFix, kind: 'sdkTooOld', message };
}
