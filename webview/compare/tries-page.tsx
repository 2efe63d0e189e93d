import type { TriesView, TryViewModel } from '../../src/protocol/compare';
import { METRIC_COLUMNS } from '../../src/trace/compare/metrics';
import { MarkdownText } from '../trace/details/prose';
import { RunStatusLabel } from '../trace/run-status';
import { IconButton } from '../ui/button';
import { compareHost } from './store';
import './tries.css';

function TryAnswer({ status, answer }: TryViewModel) {
  if (!answer) return <span className="muted">No answer.</span>;
  return status === 'failed' ? <div className="plain">{answer}</div> : <MarkdownText text={answer} />;
}

function TryColumn({ attempt, column }: { attempt: TryViewModel; column: number }) {
  const { title, model, status, answer, metrics } = attempt;
  const wasSkipped = status === 'stopped' && !metrics && !answer;
  return (
    <article className="try" data-standing={status ?? 'queued'}>
      <header>
        <h2>{title}</h2>
        {status && !wasSkipped ? (
          <>
            <RunStatusLabel status={status} />
            <IconButton
              icon="list-tree"
              label="Show Trace"
              onClick={() => compareHost.notify('showTrace', { column })}
            />
          </>
        ) : (
          <span className="standing muted">{wasSkipped ? 'Not run' : 'Queued'}</span>
        )}
      </header>
      <div className="muted ellipsis" title={model}>
        {model}
      </div>
      {metrics && (
        <dl>
          {Object.entries(METRIC_COLUMNS).map(([name, formatCell]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd data-figure={name}>{formatCell(metrics)}</dd>
            </div>
          ))}
        </dl>
      )}
      {(metrics || answer) && (
        <div className="answer">
          <TryAnswer {...attempt} />
        </div>
      )}
    </article>
  );
}

export function TriesPage({ view }: { view: TriesView }) {
  return (
    <main className="compare wide">
      <h1>Tries of {view.agent}</h1>
      <p className="task">{view.task}</p>
      <div className="tries">
        {view.tries.map((attempt, column) => (
          <TryColumn key={attempt.title} attempt={attempt} column={column} />
        ))}
      </div>
    </main>
  );
}
