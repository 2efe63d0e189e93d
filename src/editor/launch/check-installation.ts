import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { formatDoctorReport, getFailedFeatures } from '../../run/doctor/report';
import { findUntestedRelease } from '../../run/doctor/untested-release';
import type { EnvironmentService } from '../environment/environment-service';
import { showNotification } from '../notifications';
import type { Launcher } from './launcher';

const OFFERED_RELEASE_PREFIX = 'doctorOffered:';

/** The command Check Installation, and its offer after the first run on an untested release. */
export class InstallationCheck implements vscode.Disposable {
  private readonly output = vscode.window.createOutputChannel('Agent Tree: Installation');
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly environment: EnvironmentService,
    launcher: Launcher,
  ) {
    this.subscription = launcher.onDidStart(({ plan, run }) => {
      if (plan.isHidden) return;
      // The header is in the first batch.
      const unsubscribe = run.onEvents((events) => {
        unsubscribe();
        const release = findUntestedRelease(events);
        if (release) void this.offerCheck(release, () => this.check(plan.projectRoot, plan.python));
      });
    });
  }

  async check(projectRoot: string, python?: string): Promise<void> {
    const retryCheck = () => this.check(projectRoot, python);
    const launch = await this.environment.prepareLaunch(
      { projectRoot, files: [] },
      { python, retry: retryCheck },
    );
    if (!launch) return;
    const { runDoctor, CHECK_COUNT } = await import('../../run/doctor/doctor');
    const controller = new AbortController();
    const distDirectory = this.context.asAbsolutePath('dist');
    try {
      const report = await vscode.window.withProgress(
        {
          location: vscode.ProgressLocation.Notification,
          title: 'Checking the installation',
          cancellable: true,
        },
        (progress, token) => {
          token.onCancellationRequested(() => controller.abort());
          return runDoctor({ ...launch, distDirectory: distDirectory, signal: controller.signal }, () =>
            progress.report({ increment: 100 / CHECK_COUNT }),
          );
        },
      );
      const text = formatDoctorReport(report);
      this.output.replace(`${text}\n`);
      this.output.show(true);
      const failedFeatures = getFailedFeatures(report);
      const buttons = { 'Copy Report': () => vscode.env.clipboard.writeText(text) };
      void (failedFeatures.length > 0
        ? showNotification(
            'error',
            `These checks failed on this installation: ${failedFeatures.join(', ')}.`,
            buttons,
          )
        : showNotification('info', `All ${CHECK_COUNT} checks passed.`, buttons));
    } catch (error) {
      if (!controller.signal.aborted)
        void showNotification(
          'error',
          getErrorMessage(error),
          this.environment.getInterpreterButtons(projectRoot, retryCheck),
        );
    }
  }

  private async offerCheck({ key, message }: { key: string; message: string }, check: () => unknown) {
    const { globalState } = this.context;
    if (globalState.get(OFFERED_RELEASE_PREFIX + key)) return;
    await globalState.update(OFFERED_RELEASE_PREFIX + key, true);
    await showNotification('info', `${message} A check verifies each feature, with no key and no network.`, {
      'Check Installation': check,
    });
  }

  dispose(): void {
    this.subscription.dispose();
    this.output.dispose();
  }
}
