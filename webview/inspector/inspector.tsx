import { useState } from 'react';
import { truncateToLine } from '../../src/common/truncate-to-line';
import { FIELD_GROUPS, FIELDS, type FieldGroup } from '../../src/tree/fields';
import { isDefinedLocally, type ResolvedNode, type ResolvedTree } from '../../src/tree/inherit';
import { getNodeTitle } from '../graph/canvas/card-content';
import { openMenuBelow } from '../graph/chrome/menu';
import { getAgentMenuItems } from '../graph/editing/agent-commands';
import { openAgentSource } from '../graph/state/host';
import { getTreeKey, useGraph } from '../graph/state/store';
import { closeInspector, focusMainView } from '../graph/state/view-actions';
import { IconButton } from '../ui/button';
import { Icon } from '../ui/icon';
import { AgentNotes } from './agent-notes';
import { handleFieldArrowKey } from './field-keys';
import { FieldRow } from './field-row';
import './inspector.css';
import './fields.css';
import { AgentLink } from './location-link';
import { TextField } from './text-field';
import { useFocusRecovery } from './use-focus-recovery';
import { type FieldLocks, useLocks } from './use-locks';

const GROUP_LABELS: Record<FieldGroup, string> = {
  identity: 'Identity',
  model: 'Model',
  limits: 'Limits',
  capabilities: 'Capabilities',
  builtins: 'Built-ins',
  sandbox: 'Sandbox',
  tree: 'Whole tree',
};

interface FieldSectionProps {
  tree: ResolvedTree;
  agent: ResolvedNode;
  group: FieldGroup;
  readOnly: FieldLocks;
}

function FieldSection({ tree, agent, group, readOnly }: FieldSectionProps) {
  const isExpanded = useGraph((state) => !state.closedGroups.includes(group));
  const fields = FIELDS.filter((field) => field.group === group);
  const isRoot = agent.node.kind === 'agent';
  const Row = group === 'identity' ? TextField : FieldRow;
  const rows = fields.map((field) => (
    <Row key={field.id} tree={tree} agent={agent} field={field} locked={readOnly[field.id]} />
  ));
  if (group === 'identity') return <section className="identity">{rows}</section>;
  const ownCount = fields.filter(({ id }) => isDefinedLocally(agent, id)).length;
  const toggleSection = () =>
    useGraph.setState(({ closedGroups }) => ({
      closedGroups: isExpanded ? [...closedGroups, group] : closedGroups.filter((other) => other !== group),
    }));
  return (
    <section>
      <h3>
        <button type="button" aria-expanded={isExpanded} onClick={toggleSection}>
          <Icon name={isExpanded ? 'chevron-down' : 'chevron-right'} />
          {group === 'tree' && !isRoot ? 'From the root, always' : GROUP_LABELS[group]}
          {!isExpanded && ownCount > 0 && <span className="muted">{ownCount} decided here</span>}
        </button>
      </h3>
      {isExpanded && rows}
    </section>
  );
}

function FieldSections({ tree, agent }: { tree: ResolvedTree; agent: ResolvedNode }) {
  const readOnly = useLocks(agent);
  if (agent.node.kind === 'placeholder') return null;
  return FIELD_GROUPS.map((group) => (
    <FieldSection key={group} tree={tree} agent={agent} group={group} readOnly={readOnly} />
  ));
}

export function Inspector() {
  const tree = useGraph((state) => state.resolved);
  const treeId = useGraph(getTreeKey);
  const selected = useGraph((state) => state.selected);
  const wide = useGraph((state) => state.wide);
  const [isEnlarged, setEnlarged] = useState(false);
  const agent = tree?.byPath.get(selected);
  const trackFocus = useFocusRecovery();
  if (!tree || !agent) return null;
  const { node, parent } = agent;
  return (
    <aside
      className={isEnlarged && !wide ? 'inspector tall' : 'inspector'}
      aria-label={`Inspector: ${node.name}`}
      tabIndex={-1}
      onFocus={trackFocus}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') handleFieldArrowKey(event);
        else if (wide) focusMainView();
        else closeInspector();
      }}
    >
      <header>
        <h2 className="ellipsis" title={truncateToLine(node.name, 200)}>
          {getNodeTitle(node)}
        </h2>
        <span className="muted ellipsis">
          {parent ? (
            <>
              under <AgentLink path={parent.path}>{truncateToLine(parent.node.name, 40)}</AgentLink>
            </>
          ) : node.kind === 'agent' ? (
            'root'
          ) : (
            'unattached'
          )}
        </span>
        <IconButton icon="go-to-file" label="Go to Source" onClick={() => openAgentSource(agent)} />
        <IconButton
          icon="ellipsis"
          label="Agent Actions"
          aria-haspopup="menu"
          onClick={(event) => openMenuBelow(event, getAgentMenuItems(agent))}
        />
        {!wide && (
          <IconButton
            icon={isEnlarged ? 'chevron-down' : 'chevron-up'}
            label={isEnlarged ? 'Shrink Inspector' : 'Enlarge Inspector'}
            onClick={() => setEnlarged(!isEnlarged)}
          />
        )}
        <IconButton icon="close" label="Close Inspector" onClick={closeInspector} />
      </header>
      <div key={treeId + agent.path} className="inspector-body">
        <AgentNotes agent={agent} />
        <FieldSections tree={tree} agent={agent} />
      </div>
    </aside>
  );
}
