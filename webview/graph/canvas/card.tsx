import { Handle, type NodeProps, Position } from '@xyflow/react';
import { createContext, memo, useContext } from 'react';
import { useShallow } from 'zustand/shallow';
import { formatCount } from '../../../src/common/format-count';
import { truncateToLine } from '../../../src/common/truncate-to-line';
import { formatCaveat, formatFieldValue } from '../../../src/tree/format';
import { Icon } from '../../ui/icon';
import type { DetailLevel } from '../layout/viewport';
import { getDefiningAgents } from '../state/defining-agents';
import { getMatchingPaths } from '../state/find';
import { useGraph } from '../state/store';
import './card.css';
import { formatActivityStatus, getCardBadges, getNodeTitle, layOutChips } from './card-content';
import { ActivityStatus, CardButtons, ChipRows } from './card-parts';
import type { CardNode } from './flow-model';
import { formatFoldedBranch, summarizeFoldedBranch } from './folded-branch';
import { useDrop } from './use-card-drag';

export const getCardElementId = (path: string) => `card-${path.replace(/\s/g, '%20')}`;

export const DetailContext = createContext<DetailLevel>('near');

function Handles() {
  const isVertical = useGraph((state) => state.direction !== 'right');
  return (
    <>
      <Handle type="target" position={isVertical ? Position.Top : Position.Left} isConnectable={false} />
      <Handle type="source" position={isVertical ? Position.Bottom : Position.Right} isConnectable={false} />
    </>
  );
}

export const AgentCard = memo(function AgentCard({ data: { path } }: NodeProps<CardNode>) {
  const { tree, selected, problems, activity, toolModes, colourBy, isMatch, breakpoint } = useGraph(
    useShallow((state) => ({
      tree: state.resolved,
      selected: state.selected === path,
      problems: state.problems.get(path),
      activity: state.activity.get(path),
      toolModes: state.toolModes,
      colourBy: state.colourBy,
      isMatch: getMatchingPaths(state)?.has(path),
      breakpoint: state.editorState.breakpoints.includes(path),
    })),
  );
  const folded = useGraph(
    useShallow((state) => {
      const agent = state.folded.has(path) ? state.resolved?.byPath.get(path) : undefined;
      return agent?.children.length ? summarizeFoldedBranch(agent, state) : undefined;
    }),
  );
  const detail = useContext(DetailContext);
  const isDropTarget = useDrop(({ drop }) => drop?.intent.kind === 'move' && drop.intent.parent === path);
  const agent = tree?.byPath.get(path);
  if (!tree || !agent) return null;
  const { node, fields, parent, children } = agent;
  const isPlaceholder = node.kind === 'placeholder';
  // Hide the summary while `colourBy` is set: its counts would seem to refer to that field.
  const badges = (isPlaceholder ? [] : getCardBadges(agent, problems ?? [], activity, toolModes)).filter(
    ({ kind }) => !(colourBy && kind === 'summary'),
  );
  const descriptionField = (['description', 'instructions'] as const).find((id) => fields[id].from !== null);
  const description = isPlaceholder
    ? node.unknown && formatCaveat(node.unknown.value)
    : descriptionField && formatFieldValue(descriptionField, fields[descriptionField].value, 200);
  const chips = colourBy
    ? { visibleFields: [colourBy], overflowFields: [], rowCount: 2 }
    : layOutChips(agent, detail);
  const classes = {
    selected,
    roomy: chips.rowCount === 1,
    'out-of-reach': agent.exceedsMaxDepth,
    'drop-target': isDropTarget,
  };
  const definingPath = colourBy && fields[colourBy].from;
  const ariaLabelParts = [
    node.name,
    parent
      ? `subagent ${parent.children.indexOf(agent) + 1} of ${parent.children.length} under ${parent.node.name}`
      : 'root',
    children.length > 0 &&
      `${formatCount(children.length, 'subagent')}${folded ? `, folded: ${formatFoldedBranch(folded)}` : ''}`,
    breakpoint && 'breakpoint',
    activity && formatActivityStatus(activity).text,
    ...badges.map(({ text }) => text),
    description,
  ];
  return (
    <article
      id={getCardElementId(path)}
      className={[
        'card',
        node.kind,
        ...Object.entries(classes).flatMap(([name, isEnabled]) => (isEnabled ? name : [])),
      ].join(' ')}
      aria-label={[...new Set(ariaLabelParts.filter(Boolean))].join('; ')}
      data-path={path}
      data-status={activity?.status}
      data-tone={badges.find(({ severity }) => severity)?.severity}
      data-found={isMatch}
      data-hue={
        typeof definingPath === 'string' && colourBy
          ? getDefiningAgents(tree, colourBy).get(definingPath)?.hue
          : undefined
      }
      data-decides={colourBy && definingPath === path}
    >
      <header>
        {isPlaceholder && <Icon name="question" />}
        {breakpoint && <Icon name="debug-breakpoint" label="Breakpoint" className="breakpoint" />}
        <h3 title={truncateToLine(node.name, 200)}>{getNodeTitle(node)}</h3>
        {activity && detail === 'near' && <ActivityStatus activity={activity} />}
      </header>
      {isPlaceholder && (
        <code className="ellipsis">{truncateToLine(node.unknown?.value.expression ?? node.name)}</code>
      )}
      <p title={description}>{description}</p>
      {!isPlaceholder && <ChipRows {...chips} agent={agent} tree={tree} colourBy={colourBy} />}
      <footer title={badges.map(({ text }) => text).join(' · ')}>
        {activity && detail !== 'near' && <ActivityStatus activity={activity} />}
        {badges.map(({ icon, text, severity, kind }) => (
          <span key={text} className={`fact ${severity ?? kind ?? ''}`}>
            {icon && <Icon name={icon} />}
            <span>{text}</span>
          </span>
        ))}
      </footer>
      {!isPlaceholder && <CardButtons agent={agent} folded={folded} />}
      <Handles />
    </article>
  );
});

export const AdHocCard = memo(function AdHocCard({ data: { path } }: NodeProps<CardNode>) {
  const count = useGraph((state) => state.activity.get(path)?.adHoc ?? 0);
  const parentName = useGraph((state) => state.resolved?.byPath.get(path)?.node.name);
  return (
    <article className="card placeholder" data-ad-hoc={path}>
      <header>
        <Icon name="copy" />
        <h3>{count} ad hoc</h3>
      </header>
      <p>{`${parentName} started ${count === 1 ? 'a copy' : 'copies'} of itself in this run. No declaration stands for ${count === 1 ? 'it' : 'them'}.`}</p>
      <Handles />
    </article>
  );
});
