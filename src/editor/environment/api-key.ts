import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { formatCount } from '../../common/format-count';
import { AccountError, isSafeForKey } from '../../mistral/connection';
import { log } from '../log';
import { showNotification } from '../notifications';
import { getSetting } from '../settings';

const SECRET_KEY = 'mistralApiKey';
const CHECK_TIMEOUT_MS = 10_000;

export const INVALID_API_URL_MESSAGE = 'The setting agentTree.apiUrl is not an https URL.';

/** Returns the URL to which the stored key may be sent. The setting's scope prevents a workspace override. */
export function getApiUrl(): string | undefined {
  const url = getSetting('apiUrl');
  return isSafeForKey(url) ? url : undefined;
}

interface KeyValidationResult {
  outcome: 'works' | 'unchecked' | 'rejected';
  text: string;
}

/** Only `rejected` prevents storing the key, since a key that cannot be checked now may be valid. */
async function validateKey(key: string, signal: AbortSignal): Promise<KeyValidationResult> {
  const createUncheckedResult = (reason: string): KeyValidationResult => ({
    outcome: 'unchecked',
    text: `The key is stored, but was not checked. ${reason}`,
  });
  const url = getApiUrl();
  if (!url) return createUncheckedResult(INVALID_API_URL_MESSAGE);
  try {
    const { RESOURCE_FETCHERS } = await import('../../mistral/fetch-resources');
    const models = await RESOURCE_FETCHERS.model({ key, url, signal, timeoutMs: CHECK_TIMEOUT_MS });
    return {
      outcome: 'works',
      text: `The key works. Its account has ${formatCount(models.length, 'model')}.`,
    };
  } catch (error) {
    if (!(error instanceof AccountError) || error.kind !== 'keyRejected')
      return createUncheckedResult(getErrorMessage(error));
    return { outcome: 'rejected', text: 'Mistral rejected this key, so it was not stored.' };
  }
}

/** The user's Mistral API key, in VS Code's secret storage. */
export class ApiKeyStore {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** Returns undefined if no key is stored, the keychain fails, or `timeoutMs` elapses. */
  async get(timeoutMs?: number): Promise<string | undefined> {
    const keyPromise = Promise.resolve(this.secrets.get(SECRET_KEY)).catch((error: unknown) => {
      log.warn(`The stored API key could not be read. ${getErrorMessage(error)}`);
      return undefined;
    });
    return timeoutMs === undefined
      ? keyPromise
      : Promise.race([keyPromise, delay(timeoutMs, undefined, { ref: false })]);
  }

  /** Also fires when another window changes the key. */
  onDidChange(listener: () => unknown): vscode.Disposable {
    return this.secrets.onDidChange(({ key }) => key === SECRET_KEY && listener());
  }

  /** Returns whether a key was entered and stored. */
  promptForKey(): Promise<boolean> {
    const input = Object.assign(vscode.window.createInputBox(), {
      title: 'Set API Key',
      prompt: "Your Mistral API key. It is kept in VS Code's secret storage, never in the project.",
      password: true,
      ignoreFocusOut: true,
    });
    const abortController = new AbortController();
    const isMalformed = () => !/^[!-~]*$/.test(input.value.trim());
    input.onDidChangeValue(() => {
      input.validationMessage = isMalformed() ? 'A key has no spaces or accents.' : undefined;
    });
    return new Promise<boolean>((resolve, reject) => {
      input.onDidHide(() => resolve(false));
      input.onDidAccept(async () => {
        const key = input.value.trim();
        if (!key || isMalformed() || input.busy) return;
        input.busy = true;
        const { outcome, text } = await validateKey(key, abortController.signal);
        if (abortController.signal.aborted) return;
        if (outcome === 'rejected')
          return void Object.assign(input, { busy: false, validationMessage: text });
        this.secrets.store(SECRET_KEY, key).then(() => {
          void showNotification(outcome === 'works' ? 'info' : 'warning', text);
          resolve(true);
        }, reject);
      });
      input.show();
    }).finally(() => {
      abortController.abort();
      input.dispose();
    });
  }

  delete(): Thenable<void> {
    return this.secrets.delete(SECRET_KEY);
  }
}
