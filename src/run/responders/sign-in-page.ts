import { KEY_VARIABLE, MISTRAL_URL } from '../../environment/environment';
import type { Environment } from '../../environment/interpreter';
import { isSafeForKey } from '../../mistral/connection';

const TIMEOUT_MS = 5000;

/** Fetches a connector's sign-in URL, using the key and API address in `env`. Undefined if it has none. */
export async function fetchSignInUrl(env: Environment, connectorIdOrName: string, credentialsName?: string) {
  const key = env[KEY_VARIABLE];
  // In the order in which the SDK reads them.
  const url = env.MISTRAL_API_URL || env.MISTRAL_SERVER_URL || env.SERVER_URL || MISTRAL_URL;
  if (!key || !isSafeForKey(url)) return undefined;
  const [{ sendApiRequest }, { betaConnectorsGetAuthUrl }] = await Promise.all([
    import('../../mistral/request'),
    import('@mistralai/mistralai/funcs/betaConnectorsGetAuthUrl.js'),
  ]);
  return sendApiRequest({ key, url, timeoutMs: TIMEOUT_MS }, (client) =>
    betaConnectorsGetAuthUrl(client, { connectorIdOrName, credentialsName }),
  ).then(
    ({ authUrl }) => authUrl,
    () => undefined,
  );
}
