import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from 'react';
import { formatCount } from '../../../src/common/format-count';
import type { FieldDefinition } from '../../../src/tree/fields';
import { formatCaveat, formatFieldState, formatFieldValue } from '../../../src/tree/format';
import type { ResolvedNode, ResolvedTree } from '../../../src/tree/inherit';
import { Icon } from '../../ui/icon';
import { getHighestSeverity, getNodeTitle } from '../canvas/card-content';
import { handleViewKey, openAgentMenu } from '../chrome/keys';
import { getMatchingPaths } from '../state/find';
import { selectAgent } from '../state/host';
import { useGraph } from '../state/store';
import { openInspector } from '../state/view-actions';
import { StateMark } from '../state-mark';
import './agent-table.css';
import { computeColumns, formatTableCell, getRowIndent } from './columns';

const ROW_HEIGHT = 26;

const countDeclaredAgents = (agents: readonly ResolvedNode[]) =>
  agents.filter(({ node }) => node.kind !== 'placeholder').length;

interface RowProps {
  agent: ResolvedNode;
  tree: ResolvedTree;
  columns: FieldDefinition[];
  index: number;
}

function AgentRow({ agent, tree, columns, index }: RowProps) {
  const { path, node, fields } = agent;
  const isPlaceholder = node.kind === 'placeholder';
  const selected = useGraph((state) => state.selected === path);
  const severity = useGraph((state) => getHighestSeverity(state.problems.get(path) ?? []));
  const onContextMenu = (event: MouseEvent) => {
    event.preventDefault();
    selectAgent(path);
    openAgentMenu(event.clientX, event.clientY);
  };
  return (
    <tr
      id={`row-${index}`}
      className={selected ? 'selected' : undefined}
      aria-rowindex={index + 2}
      aria-selected={selected}
      data-path={path}
      onClick={() => selectAgent(path)}
      onDoubleClick={() => openInspector()}
      onContextMenu={onContextMenu}
    >
      <th scope="row" title={path} style={{ paddingLeft: getRowIndent(agent) }}>
        {severity && <Icon name={severity} label={severity} className={severity} />} {getNodeTitle(node)}
      </th>
      {isPlaceholder && (
        <td colSpan={columns.length} data-state="default">
          {node.unknown && formatCaveat(node.unknown.value)}
        </td>
      )}
      {!isPlaceholder &&
        columns.map(({ id }) => (
          <td
            key={id}
            data-field={id}
            data-state={fields[id].state}
            title={`${formatFieldValue(id, fields[id].value, 300)}\n${formatFieldState(id, fields[id], tree)}`}
          >
            <StateMark state={fields[id].state} /> {formatTableCell(agent, id)}
          </td>
        ))}
    </tr>
  );
}

export function AgentTable({ tree }: { tree: ResolvedTree }) {
  const matches = useGraph(getMatchingPaths);
  const selected = useGraph((state) => state.selected);
  const [showAllFields, setShowAllFields] = useState(false);
  const rows = useMemo(() => tree.nodes.filter(({ path }) => matches?.has(path) ?? true), [tree, matches]);
  const columns = useMemo(() => computeColumns(tree, showAllFields), [tree, showAllFields]);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
    scrollMargin: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
  });
  const selectedIndex = rows.findIndex(({ path }) => path === selected);
  useEffect(() => {
    if (selectedIndex >= 0) virtualizer.scrollToIndex(selectedIndex);
  }, [virtualizer, selectedIndex]);

  const createSelectAction = (index: number) => () => {
    const row = rows[Math.min(Math.max(index, 0), rows.length - 1)];
    if (row) selectAgent(row.path);
  };
  const onKeyDown = (event: KeyboardEvent) =>
    handleViewKey(event, {
      Up: createSelectAction(selectedIndex - 1),
      Down: createSelectAction(selectedIndex + 1),
      PageUp: createSelectAction(selectedIndex - 15),
      PageDown: createSelectAction(selectedIndex + 15),
      Home: createSelectAction(0),
      End: createSelectAction(rows.length),
    });
  const visibleRows = virtualizer.getVirtualItems();
  const topSpacerHeight = (visibleRows[0]?.index ?? 0) * ROW_HEIGHT;
  const bottomSpacerHeight = (rows.length - visibleRows.length) * ROW_HEIGHT - topSpacerHeight;
  return (
    <div className="table-view">
      <div ref={scroller} className="table-scroller">
        <table
          className="agent-table"
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: a table whose rows can be selected is a grid
          role="grid"
          tabIndex={0}
          aria-label="Agents by fields"
          aria-rowcount={rows.length + 1}
          aria-activedescendant={selectedIndex < 0 ? undefined : `row-${selectedIndex}`}
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr>
              <th style={{ width: columns.nameWidth }}>agent</th>
              {columns.fields.map((field) => (
                <th key={field.id} title={field.help} style={{ width: field.width }}>
                  {field.id}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr style={{ height: topSpacerHeight }} />
            {visibleRows.map(({ index }) => {
              const agent = rows[index];
              return (
                agent && (
                  <AgentRow
                    key={agent.path}
                    agent={agent}
                    tree={tree}
                    columns={columns.fields}
                    index={index}
                  />
                )
              );
            })}
            <tr style={{ height: bottomSpacerHeight }} />
          </tbody>
        </table>
      </div>
      <footer>
        <span>
          {matches && `${countDeclaredAgents(rows)} of `}
          {formatCount(countDeclaredAgents(tree.nodes), 'agent')}
        </span>
        <label className="option">
          <input
            type="checkbox"
            checked={showAllFields}
            onChange={(event) => setShowAllFields(event.target.checked)}
          />
          Also fields that nobody sets
        </label>
      </footer>
    </div>
  );
}
