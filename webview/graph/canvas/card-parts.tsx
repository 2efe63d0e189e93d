import type { MouseEvent } from 'react';
import type { NodeActivity } from '../../../src/trace/node-activity';
import type { FieldId } from '../../../src/tree/fields';
import { formatFieldState, formatFieldValue } from '../../../src/tree/format';
import type { ResolvedNode, ResolvedTree } from '../../../src/tree/inherit';
import { Icon } from '../../ui/icon';
import { addSubagent } from '../editing/agent-commands';
import { selectAgent } from '../state/host';
import { toggleFold } from '../state/view-actions';
import { StateMark } from '../state-mark';
import { ACTIVITY_STATUS_LABELS, type ChipLayout, formatActivityStatus, formatChip } from './card-content';
import { type FoldedBranch, formatFoldedBranch } from './folded-branch';

export function ActivityStatus({ activity }: { activity: NodeActivity }) {
  const { icon, text } = formatActivityStatus(activity);
  return (
    <span className="run-status" data-status={activity.status}>
      <Icon name={icon} spin={activity.status === 'running'} />
      <span>{text}</span>
    </span>
  );
}

interface ChipRowsProps extends ChipLayout {
  agent: ResolvedNode;
  tree: ResolvedTree;
  colourBy?: FieldId;
}

export function ChipRows({ agent, tree, colourBy, visibleFields, overflowFields }: ChipRowsProps) {
  const formatTooltip = (id: FieldId) =>
    `${id}: ${formatFieldValue(id, agent.fields[id].value)} (${formatFieldState(id, agent.fields[id], tree)})`;
  return (
    <div className="chips">
      {visibleFields.map((id) => (
        <span
          key={id}
          className="chip"
          data-field={id}
          data-state={agent.fields[id].state}
          title={formatTooltip(id)}
        >
          <StateMark state={agent.fields[id].state} />
          <span className="ellipsis">
            {colourBy ? formatFieldValue(id, agent.fields[id].value, 34) : formatChip(agent, id)}
          </span>
        </span>
      ))}
      {overflowFields.length > 0 && (
        <span className="more" title={overflowFields.map(formatTooltip).join('\n')}>
          +{overflowFields.length}
        </span>
      )}
      {colourBy && (
        <span className="decided ellipsis">{formatFieldState(colourBy, agent.fields[colourBy], tree)}</span>
      )}
    </div>
  );
}

/** The fold and add buttons. They are not tab stops, because both actions have keyboard shortcuts. */
export function CardButtons({ agent, folded }: { agent: ResolvedNode; folded?: FoldedBranch }) {
  const { path, node, children } = agent;
  const createButtonProps = (className: string, label: string, action: () => void) =>
    ({
      type: 'button',
      tabIndex: -1,
      className,
      title: label,
      'aria-label': label,
      onMouseDown: (event: MouseEvent) => event.preventDefault(),
      onClick(event: MouseEvent) {
        event.stopPropagation();
        selectAgent(path);
        action();
      },
    }) as const;
  return (
    <div className="outlet nodrag nopan">
      {folded && (
        <button
          {...createButtonProps('folded', `Unfold ${node.name}: ${formatFoldedBranch(folded)}`, toggleFold)}
          data-status={folded.status}
        >
          {folded.agentCount}
          {folded.status ? (
            <Icon
              name={ACTIVITY_STATUS_LABELS[folded.status].icon}
              spin={folded.status === 'running'}
              className="status"
            />
          ) : folded.problem ? (
            <Icon name={folded.problem} className={folded.problem} />
          ) : (
            <Icon name="chevron-down" />
          )}
        </button>
      )}
      {!folded && children.length > 0 && (
        <button {...createButtonProps('', `Fold ${node.name}`, toggleFold)}>
          <Icon name="chevron-up" />
        </button>
      )}
      <button {...createButtonProps('add', `Add subagent to ${node.name}`, () => addSubagent(path))}>
        <Icon name="add" />
      </button>
    </div>
  );
}
