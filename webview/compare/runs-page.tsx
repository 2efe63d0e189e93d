import { useEffect, useState } from 'react';
import { formatCount } from '../../src/common/format-count';
import type { ChangeViewModel, ComparedAgentViewModel, RunsView } from '../../src/protocol/compare';
import { formatMetricChange, METRIC_COLUMNS } from '../../src/trace/compare/metrics';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { ChangeView } from './change-view';
import { compareHost } from './store';

const CHANGES_PAGE_SIZE = 20;
const AGENTS_PAGE_SIZE = 300;
const COLUMNS = Object.entries(METRIC_COLUMNS);

function MetricCells({ before, after }: Pick<ComparedAgentViewModel, 'before' | 'after'>) {
  return COLUMNS.map(([name, formatCell]) => (
    <td key={name} className="figure" data-figure={name}>
      {formatMetricChange((metrics) => formatCell(metrics).replaceAll(' ', '\u00a0'), before, after).replace(
        '→ ',
        '→\u00a0',
      )}
    </td>
  ));
}

function ChangeList({ agent, total }: { agent: number; total: number }) {
  const [count, setCount] = useState(CHANGES_PAGE_SIZE);
  const [changes, setChanges] = useState<(ChangeViewModel & { index: number })[]>([]);
  useEffect(() => {
    void compareHost
      .request('getChanges', { agent, count })
      .then((loadedChanges) => setChanges(loadedChanges.map((change, index) => ({ ...change, index }))));
  }, [agent, count]);
  return (
    <tr className="changes">
      <td colSpan={COLUMNS.length + 2}>
        {changes.map((change) => (
          <ChangeView
            key={change.index}
            change={change}
            onOpen={() => compareHost.notify('openChange', { at: { agent, change: change.index } })}
          />
        ))}
        {total > count && (
          <Button variant="link" onClick={() => setCount(count * 2)}>
            {formatCount(total - count, 'more change')}
          </Button>
        )}
      </td>
    </tr>
  );
}

function AgentRow({ agent, index }: { agent: ComparedAgentViewModel; index: number }) {
  const [isExpanded, setExpanded] = useState(false);
  const hasChanges = agent.changes > 0;
  return (
    <>
      <tr className={hasChanges ? 'agent differs' : 'agent'}>
        <th scope="row" style={{ paddingLeft: agent.depth * 14 }}>
          {hasChanges ? (
            <button type="button" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
              <Icon name={isExpanded ? 'chevron-down' : 'chevron-right'} />
              {agent.label}
            </button>
          ) : (
            <span>{agent.label}</span>
          )}
        </th>
        <td className="summary">{agent.summary || 'same'}</td>
        <MetricCells before={agent.before} after={agent.after} />
      </tr>
      {isExpanded && <ChangeList agent={index} total={agent.changes} />}
    </>
  );
}

function AgentTable({ view }: { view: RunsView }) {
  const isLongList = view.agents.length > AGENTS_PAGE_SIZE;
  const [onlyDiffering, setOnlyDiffering] = useState(isLongList);
  const [count, setCount] = useState(AGENTS_PAGE_SIZE);
  const filteredAgents = [...view.agents.entries()].filter(
    ([, { changes }]) => changes > 0 || !onlyDiffering,
  );
  return (
    <section>
      <div className="section-title">
        <h2>Agents</h2>
        <label>
          <input type="checkbox" checked={onlyDiffering} onChange={() => setOnlyDiffering(!onlyDiffering)} />
          Only those that differ
        </label>
      </div>
      <table>
        <thead>
          <tr>
            <th>Agent</th>
            <th>Changes</th>
            {COLUMNS.map(([name]) => (
              <th key={name} className="figure" data-figure={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {filteredAgents.slice(0, count).map(([index, agent]) => (
            <AgentRow key={index} agent={agent} index={index} />
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">Whole run</th>
            <td />
            <MetricCells before={view.before.metrics} after={view.after.metrics} />
          </tr>
        </tfoot>
      </table>
      {filteredAgents.length > count && (
        <Button variant="link" onClick={() => setCount(count * 2)}>
          {formatCount(filteredAgents.length - count, 'more agent')}
        </Button>
      )}
    </section>
  );
}

export function RunsPage({ view }: { view: RunsView }) {
  return (
    <main className="compare">
      <h1>
        <Icon name={view.first ? 'diff' : 'pass'} />
        {view.summary}
      </h1>
      <div className="sides">
        {(['before', 'after'] as const).map((side, column) => (
          <div key={side} className={`run ${side}`}>
            <Button
              variant="link"
              title="Show Trace"
              onClick={() => compareHost.notify('showTrace', { column })}
            >
              <span className="ellipsis">{view[side].title}</span>
            </Button>
            <span className="muted">{`${column === 0 ? 'First' : 'Second'}: ${view[side].detail}`}</span>
          </div>
        ))}
      </div>
      {view.first && (
        <section className="first">
          <h2>First difference</h2>
          <ChangeView change={view.first} onOpen={() => compareHost.notify('openChange', {})} />
        </section>
      )}
      <AgentTable view={view} />
    </main>
  );
}
