/** A value that exceeds one of these limits becomes unknown. docs/reading.md lists them. */
export const EVALUATION_LIMITS = {
  stepsPerStatement: 5_000_000,
  steps: 20_000_000,
  minStepsPerStatement: 10_000,
  loopIterations: 100_000,
  callDepth: 200,
  items: 1_000_000,
  characters: 16_000_000,
  branches: 16,
};

/** A reduced budget, enough to detect whether a function creates an agent without evaluating all of it. */
export const PROBE_STEP_BUDGET = { stepsPerStatement: 100_000, steps: 500_000 };

/** Identifies the limit that stopped the analysis of a value or a file. */
export const LIMIT_CODES = [
  'steps',
  'nesting-depth',
  'call-depth',
  'loop-iterations',
  'value-size',
  'file-size',
  'tree-size',
] as const;
export type LimitCode = (typeof LIMIT_CODES)[number];

/** The limits at which the evaluator abandons a whole statement. */
export const ABORT_REASONS = {
  steps: 'It takes too many steps to evaluate',
  'nesting-depth': 'It is nested too deeply to evaluate',
} satisfies Partial<Record<LimitCode, string>>;

/** `more than 200 levels, the analysis limit`. */
export function formatLimitExceeded(limit: number, unit: string): string {
  return `more than ${limit.toLocaleString('en')} ${unit}, the analysis limit`;
}

/** Thrown for a file that is too large to read or parse. */
export class FileSizeError extends Error {}

/** The limit that a file read or parse `error` reports, if any. */
export function getLimitCode(error: unknown): LimitCode | undefined {
  return error instanceof FileSizeError ? 'file-size' : undefined;
}
