import { prepareLaunch } from '../environment/prepare';
import { toProjectPath } from '../project/paths';
import { findProjectRoot } from '../project/project';
import { runDoctor } from '../run/doctor/doctor';
import { formatDoctorReport, getFailedFeatures } from '../run/doctor/report';
import { escapeForTerminal } from '../trace/terminal-text';

/** Prints the report, and returns whether every check passed. */
export async function checkInstallation(options: { python?: string; json?: boolean }): Promise<boolean> {
  const projectRoot = findProjectRoot(toProjectPath('main.py'));
  const { python, env, source } = prepareLaunch({ projectRoot, python: options.python });
  process.stderr.write(`Checking ${python}, from ${source}…\n`);
  const controller = new AbortController();
  process.once('SIGINT', () => controller.abort(new Error('The check was interrupted.')));
  const report = await runDoctor({ python, env, distDirectory: __dirname, signal: controller.signal });
  process.stdout.write(
    `${options.json ? JSON.stringify(report, null, 2) : escapeForTerminal(formatDoctorReport(report))}\n`,
  );
  return getFailedFeatures(report).length === 0;
}
