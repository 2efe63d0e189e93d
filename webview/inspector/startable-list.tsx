import { FIELDS } from '../../src/tree/fields';
import { formatFieldValue } from '../../src/tree/format';
import { getStartableAgents, type ResolvedNode, resolveRoute } from '../../src/tree/inherit';
import { getNodeTitle } from '../graph/canvas/card-content';
import { useTruncatedList } from './item-list';
import { AgentLink } from './location-link';

const INHERITED_FIELDS = FIELDS.filter(({ inheritance, rootOnly }) => inheritance !== 'own' && !rootOnly);

function StartableRow({ starter, target }: { starter: ResolvedNode; target: ResolvedNode }) {
  const resolvedTarget = resolveRoute(starter, target);
  const differences = INHERITED_FIELDS.flatMap(({ id }) => {
    const [actual, declared] = [resolvedTarget, target].map(({ fields }) =>
      formatFieldValue(id, fields[id].value, 200),
    );
    return actual === declared ? [] : { id, actual, declared };
  });
  const { node, path } = target;
  return (
    <li data-item={node.name}>
      <div className="item">
        <AgentLink path={path}>{getNodeTitle(node)}</AgentLink>
        {target === starter && <span className="tag">itself</span>}
        {node.kind === 'placeholder' && <span className="tag">? unknown</span>}
        {resolvedTarget.exceedsMaxDepth && <span className="tag lost">past max_depth</span>}
      </div>
      {!resolvedTarget.exceedsMaxDepth &&
        target.parent !== starter &&
        (differences.length === 0 ? (
          <p className="by-route">with the settings on its card</p>
        ) : (
          differences.map(({ id, actual, declared }) => (
            <p key={id} className="by-route">
              with {id} <b>{actual}</b>, not {declared}
            </p>
          ))
        ))}
    </li>
  );
}

/**
 * Lists the agents that `agent` can spawn, and the settings that then differ from those under their declared
 * parent.
 */
export function StartableList({ agent }: { agent: ResolvedNode }) {
  const [targets, showMoreButton] = useTruncatedList(getStartableAgents(agent));
  return (
    <ul className="items">
      {targets.map((target) => (
        <StartableRow key={target.path} starter={agent} target={target} />
      ))}
      {showMoreButton}
    </ul>
  );
}
