/** The only parser of messages from the SDK, its runtime or Python, for facts that they give no code for. */
import type { RunError } from './events';

const UNSET_KEY = /Required environment variable is not set: (\w+)|require (MISTRAL_API_KEY)/;
const KEY_LOOKUP = /^'(MISTRAL_API_KEY)'$/;
const IMPORT_ERRORS = new Set<RunError['code']>(['ModuleNotFoundError', 'ImportError']);
const SDK_MODULE = /^.*'mistralai\b/;
const AGENT_MESSAGE = /^Agent \w+ from \//;
const LATER_IMPORT =
  /module 'mistralai\.agents' has no attribute|cannot import name '\w+' from 'mistralai\.agents'/;
const LATER_API = new RegExp(
  [
    'Define tools on the Harness',
    String.raw`Agent\.__init__\(\) got an unexpected keyword argument '(?:hooks|guardrails|mcps|connectors|skills|environment|output_type|tool_errors|secrets|redaction)'`,
    String.raw`sdk\.agents' has no attribute 'client_tool'`,
    "'Agent' object has no attribute 'start_session'",
    String.raw`tool\(\) got an unexpected keyword argument '(?:namespace|annotations|output_schema)'`,
    String.raw`sdk\.agents' has no attribute '(?:ToolCallbackContext|ToolAnnotations|Network|pattern)'`,
    "'function' object has no attribute 'name'",
  ].join('|'),
);

/** Returns the environment variable that the user must set, if `error` says that an API key is missing. */
export function parseMissingKeyVariable({ code, message }: RunError) {
  const variable =
    UNSET_KEY.exec(message)?.slice(1).find(Boolean) ??
    (code === 'KeyError' ? KEY_LOOKUP.exec(message)?.[1] : undefined);
  return variable?.replace('MISTRAL_CLIENT_', 'MISTRAL_');
}

export const isSdkModuleMissing = ({ code, message }: RunError) =>
  IMPORT_ERRORS.has(code) && SDK_MODULE.test(message);

/** The SDK raises the error of a failed turn as an exception that quotes its message. */
export const isRaisedFrom = (exception: RunError, turnError: RunError) =>
  exception.message.includes(turnError.message);

/** Detects the error that the pre-release SDK raises for an import, or another API, of a later SDK. */
export function parseLaterSdkUsage({ message }: RunError): 'import' | 'api' | undefined {
  if (LATER_IMPORT.test(message)) return 'import';
  return LATER_API.test(message) ? 'api' : undefined;
}

/** Whether the user-role message `text` is the runtime's wrapper around what another agent sent. */
export const isAgentMessage = (text: string) => AGENT_MESSAGE.test(text);
