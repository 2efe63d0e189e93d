import type { FieldId } from '../../../src/tree/fields';
import { FIELD_STATE_DISPLAY, formatFieldValue } from '../../../src/tree/format';
import type { ResolvedTree } from '../../../src/tree/inherit';
import { Button } from '../../ui/button';
import { getDefiningAgents } from '../state/defining-agents';
import { selectAgent } from '../state/host';
import { useGraph } from '../state/store';
import { StateMark } from '../state-mark';
import type { SpawnRoute } from './edges';

const MAX_DEFINING_AGENTS = 12;
/** The last entries are hidden first when the bar is narrow. */
const LEGEND_STATES = ['set', 'inherited', 'overridden', 'cleared', 'dropped', 'default', 'unknown'] as const;

function DefiningAgentList({ tree, field }: { tree: ResolvedTree; field: FieldId }) {
  const definingAgents = [...getDefiningAgents(tree, field)];
  return (
    <>
      <span>{definingAgents.length > 0 ? `${field} is decided by` : `Nobody sets ${field}.`}</span>
      {definingAgents.slice(0, MAX_DEFINING_AGENTS).map(([path, { hue, agentCount }]) => {
        const agent = tree.byPath.get(path);
        return (
          <Button
            key={path}
            variant="link"
            data-hue={hue}
            title={agent && formatFieldValue(field, agent.fields[field].value)}
            onClick={() => selectAgent(path)}
          >
            <span className="swatch" />
            {agent?.node.name} <span className="muted">{agentCount}</span>
          </Button>
        );
      })}
      {definingAgents.length > MAX_DEFINING_AGENTS && (
        <span>and {definingAgents.length - MAX_DEFINING_AGENTS} more</span>
      )}
    </>
  );
}

export function Legend({ routes }: { routes: SpawnRoute[] }) {
  const colourBy = useGraph((state) => state.colourBy);
  const tree = useGraph((state) => state.colourBy && state.resolved);
  const run = useGraph(
    ({ run }) => run && (run.rehearsal ? 'Rehearsal' : run.live ? 'Run under way' : 'Last run'),
  );
  return (
    <div className="legend">
      {run && <strong>{run}</strong>}
      {colourBy && tree ? (
        <DefiningAgentList tree={tree} field={colourBy} />
      ) : (
        <>
          {routes.some(({ spawnCount, blocked }) => spawnCount === 0 && !blocked) && (
            <span>
              <span className="dashes" /> can also start
            </span>
          )}
          {routes.some(({ blocked }) => blocked) && (
            <span>
              <span className="dashes blocked" />× too deep to start
            </span>
          )}
          {LEGEND_STATES.map((state) => (
            <span key={state} title={FIELD_STATE_DISPLAY[state].meaning}>
              <StateMark state={state} /> {state}
            </span>
          ))}
        </>
      )}
    </div>
  );
}
