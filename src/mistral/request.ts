/** Calls Mistral's API with a timeout, retries and actionable errors. */

import { setTimeout as sleep } from 'node:timers/promises';
import { MistralCore } from '@mistralai/mistralai/core.js';
import { HTTPClient } from '@mistralai/mistralai/lib/http.js';
import { MistralError } from '@mistralai/mistralai/models/errors/mistralerror.js';
import type { Result } from '@mistralai/mistralai/types/fp.js';
import * as z from 'zod';
import { tryParseJson } from '../common/json-or-text';
import { truncateToLine } from '../common/truncate-to-line';
import { type AccountConnection, AccountError } from './connection';

const TIMEOUT_MS = 30_000;
const MAX_ATTEMPTS = 3;
const MAX_RETRY_DELAY_SECONDS = 30;
const RETRYABLE_STATUSES = new Set([429, 502, 503]);

const errorBodySchema = z.union([
  z.object({ detail: z.object({ message: z.string() }) }).transform(({ detail }) => detail.message),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
  z.object({ message: z.string() }).transform(({ message }) => message),
]);
const noop = () => {};

function toAccountError(error: unknown, { key, url }: AccountConnection, timedOut: boolean): AccountError {
  const { host } = new URL(url);
  const status = error instanceof MistralError ? error.statusCode : undefined;
  if (timedOut || status === 408 || status === 504)
    return new AccountError('timeout', `${host} did not answer in time.`);
  if (!(error instanceof MistralError)) return new AccountError('unreachable', `${host} cannot be reached.`);
  if (status === 401) return new AccountError('keyRejected', 'Mistral rejected the API key.');
  if (status === 403) return new AccountError('forbidden', 'The API key is not allowed to read this.');
  if (status === 429)
    return new AccountError('rateLimited', "The account's rate limit is reached. Try again in a minute.");
  if (status === 200)
    return new AccountError('other', `${host} returned a response that this release cannot read.`);
  const reason = errorBodySchema
    .safeParse(tryParseJson(error.body))
    .data?.replaceAll(key, '[masked:MISTRAL_API_KEY]');
  return new AccountError(
    'other',
    `${host} returned HTTP ${status}${reason ? `: ${truncateToLine(reason)}` : '.'}`,
  );
}

/** Throws an `AccountError`, or the signal's reason once it is aborted. */
export async function sendApiRequest<Value>(
  connection: AccountConnection,
  call: (client: MistralCore) => PromiseLike<Result<Value, unknown>>,
): Promise<Value> {
  const { key, url, signal, timeoutMs = TIMEOUT_MS, onWait } = connection;
  for (let attempt = 1; ; attempt++) {
    // The client ignores its own timeout when it is given a signal.
    const timeout = AbortSignal.timeout(timeoutMs);
    const combinedSignal = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
    const client = new MistralCore({
      apiKey: key,
      serverURL: url,
      httpClient: new HTTPClient({
        fetcher: (input) => fetch(input, { signal: combinedSignal, redirect: 'error' }),
      }),
      // With this variable set, the client would print each request, key included.
      debugLogger: process.env.MISTRAL_DEBUG ? { group: noop, groupEnd: noop, log: noop } : undefined,
    });
    const result = await Promise.resolve(call(client)).catch(
      (error: unknown) => ({ ok: false, error }) as const,
    );
    signal?.throwIfAborted();
    if (result.ok) return result.value;

    const { error } = result;
    const canRetry =
      error instanceof MistralError && RETRYABLE_STATUSES.has(error.statusCode) && attempt < MAX_ATTEMPTS;
    const retryAfterSeconds = canRetry ? Number(error.headers.get('retry-after') ?? Number.NaN) : Number.NaN;
    const delaySeconds = retryAfterSeconds >= 0 ? retryAfterSeconds : attempt;
    if (!canRetry || delaySeconds > MAX_RETRY_DELAY_SECONDS)
      throw toAccountError(error, connection, timeout.aborted);
    onWait?.(delaySeconds);
    await sleep(delaySeconds * 1000, undefined, { signal });
  }
}

export interface Page<Item> {
  items: Item[];
  /** The cursor of the next page. */
  cursor: string | undefined;
}

/** Stops at an empty page or a repeated cursor, to prevent an infinite loop. */
export async function* iteratePages<Item>(
  fetchPage: (cursor?: string) => Promise<Page<Item>>,
): AsyncGenerator<Item[]> {
  const seenCursors = new Set<string>();
  for (let page = await fetchPage(); ; page = await fetchPage(page.cursor)) {
    yield page.items;
    if (!page.cursor || page.items.length === 0 || seenCursors.has(page.cursor)) return;
    seenCursors.add(page.cursor);
  }
}
