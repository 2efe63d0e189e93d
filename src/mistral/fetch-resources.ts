import { betaConnectorsList } from '@mistralai/mistralai/funcs/betaConnectorsList.js';
import { betaSkillsList } from '@mistralai/mistralai/funcs/betaSkillsList.js';
import { modelsList } from '@mistralai/mistralai/funcs/modelsList.js';
import { truncateToLine } from '../common/truncate-to-line';
import type { AccountConnection } from './connection';
import { iteratePages, type Page, sendApiRequest } from './request';
import { type AccountResourceKind, type ResourceLists, resourceListsSchema } from './resource-lists';

const PAGE_SIZE = 100;

async function fetchAllPages<Item>(fetchPage: (cursor?: string) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of iteratePages(fetchPage)) items.push(...page);
  return items;
}

async function fetchModels(connection: AccountConnection): Promise<ResourceLists['model']> {
  const { data = [] } = await sendApiRequest(connection, (client) => modelsList(client));
  return data.flatMap((card) =>
    'id' in card && !(card.type === 'fine-tuned' && card.archived)
      ? {
          id: card.id,
          aliases: card.aliases ?? [],
          contextTokens: card.maxContextLength,
          chats: card.capabilities.completionChat,
          callsTools: card.capabilities.functionCalling,
          deprecation: card.deprecation?.toISOString().slice(0, 10),
          replacement: card.deprecationReplacementModel || undefined,
        }
      : [],
  );
}

async function fetchConnectors(connection: AccountConnection): Promise<ResourceLists['connector']> {
  const connectors = await fetchAllPages(async (cursor) => {
    const page = await sendApiRequest(connection, (client) =>
      betaConnectorsList(client, { cursor, pageSize: PAGE_SIZE }),
    );
    return { items: page.items, cursor: page.pagination.nextCursor ?? undefined };
  });
  return connectors.flatMap((item) =>
    'name' in item ? { name: item.name, description: truncateToLine(item.description) } : [],
  );
}

async function fetchSkills(connection: AccountConnection): Promise<ResourceLists['skill']> {
  const skills = await fetchAllPages(async (pageToken) => {
    const { result } = await sendApiRequest(connection, (client) =>
      betaSkillsList(client, { pageToken, pageSize: PAGE_SIZE }),
    );
    return { items: result.data ?? [], cursor: result.nextPageToken };
  });
  // The SDK accepts only a UUID, and the id is inserted into Python source.
  return skills.flatMap(
    ({ id, name = id, definition, latestVersion, version = latestVersion }) =>
      resourceListsSchema.shape.skill.element.safeParse({
        id,
        name,
        description: truncateToLine(definition?.description ?? ''),
        version,
      }).data ?? [],
  );
}

export const RESOURCE_FETCHERS: {
  [Kind in AccountResourceKind]: (connection: AccountConnection) => Promise<ResourceLists[Kind]>;
} = {
  model: fetchModels,
  connector: fetchConnectors,
  skill: fetchSkills,
};
