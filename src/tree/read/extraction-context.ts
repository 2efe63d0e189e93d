import type { Evaluation } from '../../python/evaluation';
import { type Files, isInsideDirectory, resolvePath, tryReadFile } from '../../python/files';
import { formatRepr } from '../../python/repr';
import type { OffsetSpan as Offsets } from '../../python/span';
import type { Value } from '../../python/values';
import type { SourceSpan, UnknownFieldValue } from '../model';
import { getKeywordValue, matchSdkCall } from './sdk-calls';

export function toSourceSpan(evaluation: Evaluation, { file, start, end }: Offsets): SourceSpan {
  const startPosition = evaluation.getPosition(file, start);
  const endPosition = evaluation.getPosition(file, end);
  return {
    file,
    start,
    end,
    line: startPosition.line,
    column: startPosition.column,
    endLine: endPosition.line,
    endColumn: endPosition.column,
  };
}

/** An evaluated file, with helpers that convert evaluator values to model values. */
export class ExtractionContext {
  /** Files read during extraction, in addition to the evaluation's dependencies. */
  readonly dataFiles = new Set<string>();

  constructor(
    readonly evaluation: Evaluation,
    readonly projectRoot: string,
    private readonly files: Files,
  ) {}

  toSpan(offsets: Offsets): SourceSpan {
    return toSourceSpan(this.evaluation, offsets);
  }

  toUnknown(value: Value): UnknownFieldValue {
    const { expression, reason, limit, fallback, branches } = this.evaluation.toUnknown(value);
    const outcomes = [...(fallback ? [fallback] : []), ...(branches ?? [])].map(describeOutcome);
    return {
      kind: 'unknown',
      expression,
      reason: reason.replace(/^(Its?|The|An?|Only|Such|Values) /, (word) => word.toLowerCase()),
      ...(limit && { limit }),
      ...(outcomes.length > 0 && { branches: [...new Set(outcomes)] }),
    };
  }

  /** For a `value` that was evaluated, but from which the field cannot be determined. */
  createUnknown(value: Value, reason: string): UnknownFieldValue {
    return { kind: 'unknown', expression: this.evaluation.getSourceText(value.origin), reason };
  }

  /** Reads `path`, resolved against `projectRoot`. Undefined if it is missing or outside the project. */
  readDataFile(path: string): { file: string; text: string } | undefined {
    const file = resolvePath(this.projectRoot, path.replaceAll('\\', '/'));
    if (!isInsideDirectory(this.projectRoot, file)) return undefined;
    this.dataFiles.add(file);
    const text = tryReadFile(this.files, file);
    return text === undefined ? undefined : { file, text };
  }

  /** The files that exist, among those that the result depends on. */
  listExistingFiles(): string[] {
    const dependencies = new Set([this.evaluation.file, ...this.evaluation.dependencies, ...this.dataFiles]);
    return [...dependencies].filter((file) => tryReadFile(this.files, file) !== undefined);
  }
}

function describeOutcome(value: Value): string {
  const name = getKeywordValue(matchSdkCall(value, 'Subagent'), 'name');
  return name?.kind === 'str' ? name.value : formatRepr(value);
}
