import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KEY_VARIABLE } from '../../environment/environment';
import type { LaunchEnvironment } from '../../environment/prepare';
import { getCompatibleImport } from '../../run/sdk-compatibility';
import type { RunFailure } from '../../trace/events';
import type { EnvironmentService } from '../environment/environment-service';
import { type NotificationButtons, showNotification } from '../notifications';
import { revealSource } from '../reveal';

interface FailedRun {
  failure: RunFailure;
  launch: LaunchEnvironment;
  projectRoot: string;
  retry(): unknown;
  showTrace(): unknown;
  /** Shown before the buttons that follow from `failure`. */
  buttons?: NotificationButtons;
}

function createGoToLineButton(run: FailedRun): NotificationButtons {
  const location = run.failure.source;
  return location ? { [`Go to Line ${location.line + 1}`]: () => revealSource(location) } : {};
}

function createFixImportButton(run: FailedRun): NotificationButtons {
  const location = run.failure.source;
  const { replacement } = run.failure;
  if (!location || !replacement) return createGoToLineButton(run);
  return {
    'Change the Import': async () => {
      const editor = await revealSource(location);
      // The line may have been edited since the run.
      const { text, range } = editor.document.lineAt(location.line);
      const fixedImport = getCompatibleImport(text);
      if (!fixedImport)
        return showNotification('warning', `Change this import by hand, to: ${replacement.trim()}`);
      return editor.edit((edit) => edit.replace(range, fixedImport));
    },
  };
}

async function openDotenv(projectRoot: string): Promise<void> {
  const file = join(projectRoot, '.env');
  await appendFile(file, '', { mode: 0o600 });
  await revealSource({ file, line: 0 });
}

function getApiKeyAdvice(
  { failure, launch, projectRoot, retry }: FailedRun,
  environment: EnvironmentService,
): [string, NotificationButtons] {
  const dotenvButton = { 'Open .env': () => openDotenv(projectRoot) };
  const setKeyButton = { 'Set API Key': async () => (await environment.apiKey.promptForKey()) && retry() };
  const isOtherProvider = (failure.names?.[0] ?? KEY_VARIABLE) !== KEY_VARIABLE;
  // With a stored key, `noKey` occurs only if the project's code changed the API URL.
  if (isOtherProvider || (failure.kind === 'noKey' && launch.keySource === 'storage'))
    return ['', dotenvButton];
  if (launch.keySource === 'environment')
    return ['The key comes from the environment that VS Code was started in.', {}];
  if (launch.keySource === '.env') return ["The key comes from the project's .env.", dotenvButton];
  if (!launch.redirectedBy) return ['', setKeyButton];
  return [
    `A stored key is never used here, because .env sets ${launch.redirectedBy}. Put the key in .env.`,
    dotenvButton,
  ];
}

function getFailureAdvice(run: FailedRun, environment: EnvironmentService): [string, NotificationButtons] {
  const interpreterButtons = environment.getInterpreterButtons(run.projectRoot, run.retry);
  const interpreterSourceText = `This Python comes from ${run.launch.source}.`;
  switch (run.failure.kind) {
    case 'noPython':
    case 'pythonTooOld':
    case 'noSdk':
    case 'sdkImport':
      return [interpreterSourceText, interpreterButtons];
    case 'seamMissing':
      return ['', { 'Select Interpreter': () => environment.selectInterpreter(run.projectRoot) }];
    case 'sdkTooOld':
      return ['', { ...createFixImportButton(run), ...interpreterButtons }];
    case 'noKey':
    case 'keyRejected':
      return getApiKeyAdvice(run, environment);
    default:
      return ['', { ...createGoToLineButton(run), 'Show Trace': run.showTrace }];
  }
}

/** Shows the error of a failed run, with buttons that fix the cause or open its source line. */
export function showRunFailure(run: FailedRun, environment: EnvironmentService): Promise<void> {
  const [adviceText, buttons] = getFailureAdvice(run, environment);
  return showNotification('error', `${run.failure.message} ${adviceText}`.trim(), {
    ...run.buttons,
    ...buttons,
  });
}
