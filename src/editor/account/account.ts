import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { AccountCache } from '../../mistral/account-cache';
import { type AccountConnection, isApiKeyError } from '../../mistral/connection';
import { resourceListsSchema } from '../../mistral/resource-lists';
import type { Analysis } from '../analysis/analysis';
import { type ApiKeyStore, getApiUrl, INVALID_API_URL_MESSAGE } from '../environment/api-key';
import { log } from '../log';
import { type NotificationButtons, showNotification } from '../notifications';
import { onSettingChange } from '../settings';

const CACHE_KEY = 'account';

/** The Mistral account of the stored API key. Without a key, no request is sent. */
export class Account implements vscode.Disposable {
  cache: AccountCache | undefined;
  /** Cached because masking needs it synchronously. */
  storedKey: string | undefined;
  /** Resolves once `cache` and `storedKey` are up to date. */
  ready: Promise<void>;
  private readonly subscriptions: vscode.Disposable;
  private sentModels: unknown;

  constructor(
    private readonly state: vscode.Memento,
    private readonly key: ApiKeyStore,
    private readonly analysis: Analysis,
  ) {
    const reconnectAccount = () => {
      this.ready = this.ready.then(() => this.connectAccount());
    };
    this.ready = this.connectAccount();
    this.subscriptions = vscode.Disposable.from(
      key.onDidChange(reconnectAccount),
      onSettingChange(reconnectAccount, 'apiUrl'),
      analysis.onDidChange(() => this.sendModelsToAnalysis()),
    );
  }

  /** For user-initiated requests. Prompts for a missing API key; returns undefined without a key or URL. */
  async requireConnection(): Promise<AccountConnection | undefined> {
    const url = getApiUrl();
    if (!url) {
      const openSettings = () =>
        vscode.commands.executeCommand('workbench.action.openSettings', 'agentTree.apiUrl');
      return void showNotification('error', INVALID_API_URL_MESSAGE, { 'Open Settings': openSettings });
    }
    const key =
      (await this.key.get()) ?? ((await this.key.promptForKey()) ? await this.key.get() : undefined);
    return key ? { key, url } : undefined;
  }

  /** Returns the notification buttons for a request that failed with `error`. */
  getRecoveryButtons(error: unknown, retry: () => unknown): NotificationButtons {
    return isApiKeyError(error)
      ? { 'Set API Key': async () => (await this.key.promptForKey()) && retry() }
      : { 'Try Again': retry };
  }

  async refresh(): Promise<void> {
    if (!(await this.requireConnection())) return;
    await this.ready;
    const { cache } = this;
    const progress = { location: vscode.ProgressLocation.Window, title: 'Reading the Mistral account' };
    try {
      await vscode.window.withProgress(progress, () =>
        Promise.all(resourceListsSchema.keyof().options.map((kind) => cache?.refresh(kind))),
      );
      vscode.window.setStatusBarMessage('Models, connectors and skills are up to date.', 5000);
    } catch (error) {
      void showNotification(
        'error',
        getErrorMessage(error),
        this.getRecoveryButtons(error, () => this.refresh()),
      );
    }
  }

  dispose() {
    this.cache?.close();
    this.subscriptions.dispose();
  }

  private async connectAccount() {
    const key = await this.key.get();
    const url = getApiUrl();
    if (this.storedKey && !key) void this.state.update(CACHE_KEY, undefined);
    this.storedKey = key;
    this.cache?.close();
    this.cache =
      key && url
        ? new AccountCache(
            { key, url },
            {
              saved: this.state.get(CACHE_KEY),
              save: (value) => void this.state.update(CACHE_KEY, value),
              onChange: () => this.sendModelsToAnalysis(),
              onError: (error) => log.warn(`The account could not be read. ${getErrorMessage(error)}`),
            },
          )
        : undefined;
    this.sendModelsToAnalysis();
  }

  /** Models are not fetched for a workspace without trees. */
  private sendModelsToAnalysis() {
    const models = this.analysis.trees.length > 0 ? this.cache?.get('model') : undefined;
    if (models === this.sentModels) return;
    this.sentModels = models;
    this.analysis.setModels(models ?? []);
  }
}
