import { createHash } from 'node:crypto';
import * as z from 'zod';
import { type AccountConnection, isApiKeyError } from './connection';
import { type AccountResourceKind, type ResourceLists, resourceListsSchema } from './resource-lists';

const CACHE_TTL_MS = 60 * 60_000;
const RETRY_MS = 2 * 60_000;

const savedCacheSchema = z.object({ account: z.string(), lists: resourceListsSchema.partial() });

export interface CacheOptions {
  /** The value that an earlier session passed to `save`. */
  saved: unknown;
  save(value: unknown): void;
  onChange(kind: AccountResourceKind): void;
  onError(error: unknown): void;
}

/** Caches the models, connectors and skills of one account, and refreshes them in the background. */
export class AccountCache {
  private readonly account: string;
  private readonly lists: Partial<ResourceLists>;
  private readonly nextRefreshTimes = new Map<AccountResourceKind, number>();
  private readonly pendingRefreshes = new Map<AccountResourceKind, Promise<void>>();
  private readonly abortController = new AbortController();

  constructor(
    private readonly connection: AccountConnection,
    private readonly options: CacheOptions,
  ) {
    this.account = createHash('sha256')
      .update(`${connection.url} ${connection.key}`)
      .digest('hex')
      .slice(0, 16);
    const saved = savedCacheSchema.safeParse(options.saved).data;
    this.lists = saved?.account === this.account ? saved.lists : {};
  }

  /** Undefined until the list has been read once. */
  get<Kind extends AccountResourceKind>(kind: Kind): ResourceLists[Kind] | undefined {
    if (Date.now() >= (this.nextRefreshTimes.get(kind) ?? 0)) this.refresh(kind).catch(() => {});
    return this.lists[kind];
  }

  /** Resolves once no refresh of `kind` is in progress. */
  async waitForRefresh(kind: AccountResourceKind): Promise<void> {
    await this.pendingRefreshes.get(kind)?.catch(() => {});
  }

  refresh(kind: AccountResourceKind): Promise<void> {
    const refresh =
      this.pendingRefreshes.get(kind) ??
      this.fetchList(kind).finally(() => this.pendingRefreshes.delete(kind));
    this.pendingRefreshes.set(kind, refresh);
    return refresh;
  }

  close() {
    this.abortController.abort();
  }

  private async fetchList<Kind extends AccountResourceKind>(kind: Kind) {
    const { signal } = this.abortController;
    try {
      const { RESOURCE_FETCHERS } = await import('./fetch-resources');
      const list = await RESOURCE_FETCHERS[kind]({ ...this.connection, signal });
      this.nextRefreshTimes.set(kind, Date.now() + CACHE_TTL_MS);
      if (JSON.stringify(list) === JSON.stringify(this.lists[kind])) return;
      this.lists[kind] = list;
      this.options.save({ account: this.account, lists: this.lists });
      this.options.onChange(kind);
    } catch (error) {
      this.nextRefreshTimes.set(kind, Date.now() + (isApiKeyError(error) ? CACHE_TTL_MS : RETRY_MS));
      if (!signal.aborted) this.options.onError(error);
      throw error;
    }
  }
}
