export interface FeatureCheckResult {
  feature: string;
  status: 'pass' | 'fail';
  /** For a failure: what was expected, and what happened. */
  message?: string;
}

export interface DoctorReport {
  agentTree: string;
  platform: string;
  python: string;
  sdk?: string;
  runtime?: string;
  checks: FeatureCheckResult[];
}

export const getFailedFeatures = ({ checks }: DoctorReport) =>
  checks.filter(({ status }) => status === 'fail').map(({ feature }) => feature);

/** Plain text to paste into a bug report. */
export function formatDoctorReport(report: DoctorReport): string {
  const versions = [
    ['Agent Tree', report.agentTree],
    ['Platform', report.platform],
    ['Python', report.python],
    ['mistralai-agents', report.sdk],
    ['mistralai-vibe-harness', report.runtime],
  ] as const;
  const failedCount = getFailedFeatures(report).length;
  return [
    ...versions.map(([name, version = 'unknown']) => `${name.padEnd(24)}${version}`),
    '',
    ...report.checks.flatMap(({ feature, status, message }) => [
      `${status === 'pass' ? 'pass' : 'FAIL'}  ${feature}`,
      ...(message?.split('\n').map((line) => `      ${line}`) ?? []),
    ]),
    '',
    `${report.checks.length - failedCount} passed, ${failedCount} failed`,
  ].join('\n');
}
