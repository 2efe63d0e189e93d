import { groupBy } from '../../common/group-by';
import { formatItem } from '../format';
import type { ResolvedNode } from '../inherit';
import type { FieldItem } from '../model';
import { getItemSource } from '../read/declarations';
import { getEffectiveCall } from '../read/sdk-calls';
import type { RuleFinding } from './finding';
import { createFinding, getKnownItems, hasDeclaredValue, quoteText, resolveSpan } from './report';

/** `all_connectors()` always runs as the user. */
function getRunAs(item: FieldItem) {
  return item.name === '*' ? 'auto' : item.details?.run_as;
}

export function* checkConnectors(agent: ResolvedNode): Iterable<RuleFinding> {
  if (!hasDeclaredValue(agent, 'connectors')) return;
  const connectors = getKnownItems(agent, 'connectors');
  for (const [name, duplicates] of groupBy(connectors, (item) => item.name)) {
    if (duplicates.length === 1) continue;
    const message = `${name === '*' ? 'all_connectors()' : `The connector ${quoteText(name)}`} is listed twice.`;
    yield createFinding('duplicate-connector', agent, ['connectors'], message);
  }

  const userConnector = connectors.find((item) => getRunAs(item) === 'auto');
  const deploymentConnector = connectors.find((item) => getRunAs(item) === 'deployment');
  if (!userConnector || !deploymentConnector) return;
  const keyword = connectors
    .filter((item) => item === userConnector || item === deploymentConnector)
    .map((item) => getEffectiveCall(getItemSource(item))?.keywords.get('run_as')?.node)
    .findLast((node) => node !== undefined);
  const message = `An agent's connectors must all act as the same identity, but ${formatItem(deploymentConnector)} acts as the deployment and ${formatItem(userConnector)} as the user. Put them on different agents.`;
  yield createFinding(
    'mixed-connector-identity',
    agent,
    keyword ? resolveSpan(agent.node, keyword) : ['connectors'],
    message,
    {
      field: 'connectors',
    },
  );
}
