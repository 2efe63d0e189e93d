export interface AccountConnection {
  key: string;
  url: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Called with the delay before a retry. */
  onWait?(seconds: number): void;
}

export class AccountError extends Error {
  constructor(
    readonly kind: 'keyRejected' | 'forbidden' | 'rateLimited' | 'timeout' | 'unreachable' | 'other',
    message: string,
  ) {
    super(message);
  }
}

/** Whether `error` is caused by the API key, so that a retry cannot succeed. */
export const isApiKeyError = (error: unknown) =>
  error instanceof AccountError && (error.kind === 'keyRejected' || error.kind === 'forbidden');

/** Whether an API key can be sent to `url` safely: over TLS or to a loopback address. */
export function isSafeForKey(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return (
    protocol === 'https:' || (protocol === 'http:' && ['127.0.0.1', 'localhost', '[::1]'].includes(hostname))
  );
}
