import { setTimeout as sleep } from 'node:timers/promises';
import type { AccountResourceKind, ResourceLists } from '../../mistral/resource-lists';
import { formatTokens } from '../../trace/format';
import type { ListItem } from '../../tree/edit-intent';
import { type AccountModel, indexModelsByName } from '../../tree/rules/account-models';
import type { Account } from './account';

export interface AccountChoice {
  value: string;
  label: string;
  detail: string;
  deprecated?: boolean;
  /** For a connector or a skill, the item to add to the field's list. */
  item?: ListItem;
}

/** Time that a picker waits for an uncached list before it falls back to free text. */
const FIRST_FETCH_TIMEOUT_MS = 1500;

let account: Account | undefined;

export function setActiveAccount(source: Account) {
  account = source;
}

/** Most context sizes are powers of two, conventionally written as 128k or 256k. */
const formatContextSize = (tokens: number) =>
  tokens % 1024 === 0 && tokens % 1000 !== 0 && tokens < 1e6 ? `${tokens / 1024}k` : formatTokens(tokens);

function createModelChoices(models: readonly AccountModel[]): AccountChoice[] {
  return [...indexModelsByName(models.filter(({ chats }) => chats))]
    .map(([name, { contextTokens, callsTools, deprecation }]) => ({
      value: name,
      label: name,
      detail: [
        `${formatContextSize(contextTokens)} context`,
        !callsTools && 'no tool calls',
        deprecation && 'deprecated',
      ]
        .filter(Boolean)
        .join(' · '),
      deprecated: deprecation !== undefined,
    }))
    .sort((a, b) => Number(a.deprecated) - Number(b.deprecated) || a.value.localeCompare(b.value));
}

const choiceFactories: {
  [Kind in AccountResourceKind]: (resources: ResourceLists[Kind]) => AccountChoice[];
} = {
  model: createModelChoices,
  connector: (connectors) =>
    connectors.map(({ name, description }) => ({
      value: name,
      label: name,
      detail: description,
      item: { kind: 'connector', name },
    })),
  skill: (skills) =>
    skills.map(({ id, name, description, version }) => ({
      value: id,
      label: name,
      detail: description,
      item: {
        kind: 'python',
        python: `agents.RegistrySkill(id="${id}"${version ? `, version=${version}` : ''})`,
      },
    })),
};

/** Returns the account's resources of `kind`. Never rejects; empty without an API key or a cached list. */
export async function getAccountChoices<Kind extends AccountResourceKind>(
  kind: Kind,
): Promise<AccountChoice[]> {
  await account?.ready;
  const cache = account?.cache;
  if (cache && !cache.get(kind))
    await Promise.race([cache.waitForRefresh(kind), sleep(FIRST_FETCH_TIMEOUT_MS)]);
  const resources = cache?.get(kind);
  return resources ? choiceFactories[kind](resources) : [];
}
