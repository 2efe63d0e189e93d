/** Derives a run's failure from the tap's reports and the exit status of the process. */
import { basename } from 'node:path';
import type { RunError, RunFailure } from '../trace/events';
import { isRaisedFrom, isSdkModuleMissing, parseMissingKeyVariable } from '../trace/sdk-text';
import { formatStepDescription, type PendingStepTracker } from './activity';
import type { RunRequest } from './api';
import type { ReportOf } from './protocol';
import type { StartedStep } from './responder';
import { detectOutdatedSdk } from './sdk-compatibility';
import type { ProcessExit } from './tap-process';

export type RuntimeVersions = Partial<ReportOf<'hello'>['versions']>;

/** Must match the exit code in tap/__main__.py. */
const PYTHON_TOO_OLD_EXIT_CODE = 97;
const HTTP_UNAUTHORIZED = 401;

/** Trace data about the origin of an exception that ended the program. */
interface ExceptionContext extends Pick<PendingStepTracker, 'raisedModelCall'> {
  /** Why the latest turn of a root failed. The SDK may raise it as an exception. */
  turnError: RunError | undefined;
}

const MISSING_FEATURE_EFFECTS: Record<string, string> = {
  tracing: 'this run cannot be traced',
  inert: 'side effects cannot be blocked, and the rehearsal or replay was not started',
  replaying: 'a recording cannot be replayed in its recorded order',
  forking: 'a subagent cannot be given the conversation that was forked into it',
  tracebacks: 'errors come without their Python traceback',
  pausing: 'time spent paused counts against waits and programs',
  questions: 'sign-ins and client tools cannot be answered here',
  listings: 'the tool lists of MCP servers and connectors are not recorded',
};

export function formatMissingPatchTargets(
  { feature, names }: ReportOf<'lacking' | 'refused'>,
  { runtime }: RuntimeVersions,
) {
  const runtimeLabel = runtime ? `The SDK's runtime ${runtime}` : "The SDK's runtime";
  return `${runtimeLabel} has no ${names.join(', ')}, so ${MISSING_FEATURE_EFFECTS[feature] ?? `${feature} is off`}.`;
}

function detectKeyFailure(error: RunError): RunFailure | undefined {
  if (error.httpStatus === HTTP_UNAUTHORIZED) {
    return { kind: 'keyRejected', message: `The API key was rejected. ${error.message}` };
  }
  const variable = parseMissingKeyVariable(error);
  if (!variable) return undefined;
  return {
    kind: 'noKey',
    message: `A live run needs a key. Set ${variable} in the project's .env or in the environment. A rehearsal needs none.`,
    names: [variable],
  };
}

export function createAgentFailure(error: RunError): RunFailure {
  return (
    detectKeyFailure(error) ?? {
      ...error,
      kind: 'agentFailed',
      message: `The agent failed: ${error.message}`,
    }
  );
}

function createExceptionFailure(
  { error, importingSdk }: ReportOf<'raised'>,
  request: RunRequest,
  versions: RuntimeVersions,
  { turnError, raisedModelCall }: ExceptionContext,
) {
  const exceptionText = [error.code, error.message].filter(Boolean).join(': ');
  const createFailure = (kind: RunFailure['kind'], message: string): RunFailure => ({
    ...error,
    kind,
    message,
  });
  if (!versions.sdk && isSdkModuleMissing(error)) {
    return createFailure(
      'noSdk',
      `Mistral's Agents SDK (mistralai-agents) is not installed in ${request.python}.`,
    );
  }
  if (importingSdk) {
    return createFailure(
      'sdkImport',
      `mistralai-agents ${versions.sdk} fails to import in ${request.python}. ${exceptionText}`,
    );
  }
  if (raisedModelCall && raisedModelCall.code === error.code)
    return createFailure(
      'agentFailed',
      `The agent failed: ${formatStepDescription(raisedModelCall.step)} raised ${exceptionText}.`,
    );
  const httpStatus = turnError && isRaisedFrom(error, turnError) ? turnError.httpStatus : undefined;
  const locationPrefix = error.source ? `${basename(error.source.file)}:${error.source.line + 1}: ` : '';
  return (
    detectOutdatedSdk(error, versions.sdk) ??
    detectKeyFailure({ ...error, httpStatus }) ??
    (error.source
      ? createFailure('userException', locationPrefix + exceptionText)
      : createFailure('agentFailed', `The agent could not run. ${exceptionText}`))
  );
}

export function createReportedFailure(
  report: ReportOf<'refused' | 'redirected' | 'noAgent' | 'raised'>,
  request: RunRequest,
  versions: RuntimeVersions,
  context: ExceptionContext,
): RunFailure {
  switch (report.type) {
    case 'raised':
      return createExceptionFailure(report, request, versions, context);
    case 'refused':
      return {
        kind: 'seamMissing',
        message: formatMissingPatchTargets(report, versions),
        names: report.names,
      };
    case 'redirected':
      return {
        kind: 'noKey',
        message: `The project's code changes where requests go (${report.by}), so the stored key was not used. Put a key for that address in the project's .env.`,
      };
    case 'noAgent': {
      const { target } = request;
      const missingAgentText =
        target.kind === 'agent'
          ? `${basename(target.file)} has no agent named ${target.variable ?? 'agent'}.`
          : '';
      const choices = report.choices.length > 0 ? ` The choices are: ${report.choices.join(', ')}.` : '';
      return { kind: 'noAgent', message: missingAgentText + choices, names: report.choices };
    }
  }
}

/** For a process that failed without a report from the tap. `stderr` is the tail of its error output. */
export function createExitFailure(
  exit: ProcessExit,
  request: RunRequest,
  versions: RuntimeVersions,
  stderr: string,
  openStep?: StartedStep,
): RunFailure {
  const { python } = request;
  if (exit.error)
    return { kind: 'noPython', message: `${python} could not be started: ${exit.error.message}` };
  if (!versions.python && exit.code === PYTHON_TOO_OLD_EXIT_CODE) {
    const message = `${python} is ${stderr.trim()}. The Agents SDK needs Python 3.12 to 3.14.`;
    return { kind: 'pythonTooOld', message };
  }
  const exitDescription = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
  const stepSuffix = openStep ? ` during ${formatStepDescription(openStep)}` : '';
  if (versions.python)
    return {
      kind: 'crashed',
      message: `The program ${exitDescription}${stepSuffix}.`,
      source: openStep?.source,
    };
  return {
    kind: 'noPython',
    message: `${python} ${exitDescription} before it ran anything. ${stderr.trim()}`.trim(),
  };
}
