import type { TraceFrame } from '../../src/trace/view/trace-frame';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { Composer } from './composer';
import { DetailsPane } from './details/details-pane';
import { InputRequestList } from './input-requests';
import { NoticeList } from './notice-list';
import { Waterfall } from './rows/waterfall';
import { RunBar } from './run-bar';
import { useSearchHighlight } from './search-highlight';
import { Splitter } from './splitter';
import { traceHost, useFrame, usePreferences } from './store';

function NoRun() {
  return (
    <div className="empty">
      <p>
        Every agent, model call and tool call of a run appears here as it happens. A rehearsal needs no key
        and runs none of your tools.
      </p>
      <div className="buttons">
        <Button
          variant="primary"
          icon="play"
          onClick={() => traceHost.notify('startRun', { command: 'rehearse' })}
        >
          Rehearse
        </Button>
        <Button onClick={() => traceHost.notify('startRun', { command: 'run' })}>Run…</Button>
      </div>
    </div>
  );
}

function RunPage({ frame }: { frame: TraceFrame }) {
  const showDetails = usePreferences((preferences) => preferences.showDetails);
  const width = usePreferences((preferences) => preferences.detailsWidth);
  useSearchHighlight(frame.list.filter.text);
  return (
    <div
      className="trace"
      data-standing={frame.status}
      data-vscode-context={JSON.stringify({ run: frame.path, runMode: frame.mode })}
    >
      <RunBar frame={frame} />
      <div className="panes">
        <main className="main-pane">
          <InputRequestList requests={frame.inputRequests} />
          <NoticeList notices={frame.notices} />
          <Waterfall frame={frame} />
          {frame.acceptsMessages && <Composer idle={frame.status === 'idle'} />}
        </main>
        {showDetails && (
          <aside
            className="side-pane"
            style={{ width: `${width * 100}%` }}
            aria-label="Details"
            tabIndex={-1}
          >
            <Splitter />
            <DetailsPane span={frame.subject.span} revision={frame.subject.revision} mode={frame.mode} />
          </aside>
        )}
      </div>
    </div>
  );
}

export function TraceApp() {
  const { frame, errorMessage } = useFrame();
  if (frame === undefined) return null;
  if (errorMessage) {
    return (
      <div className="empty" role="alert">
        <Icon name="error" className="fault-icon" />
        <p>{errorMessage}</p>
      </div>
    );
  }
  return frame ? <RunPage key={frame.path} frame={frame} /> : <NoRun />;
}
