import type { TraceFrame } from '../../src/trace/view/trace-frame';
import { Button, IconButton } from '../ui/button';
import { RunStatusLabel } from './run-status';
import { selectSpan, traceHost, usePreferences } from './store';

const MODE_HINTS: Partial<Record<TraceFrame['mode'], string>> = {
  rehearsal: 'A stand-in played the model, and none of your tools or hooks ran.',
  replay: 'Answered from a recording.',
};

function RunTitle({ frame: { path, title, otherRuns } }: { frame: TraceFrame }) {
  if (otherRuns.length === 0) {
    return (
      <Button
        variant="quiet"
        className="run-title"
        title="Show the run's answer and output"
        onClick={() => selectSpan(undefined)}
      >
        <span className="ellipsis">{title}</span>
      </Button>
    );
  }
  return (
    <select
      className="run-title ellipsis"
      aria-label="Run"
      value={path}
      onChange={(event) => traceHost.notify('showRun', { path: event.target.value })}
    >
      <option value={path}>{title}</option>
      {otherRuns.map((other) => (
        <option key={other.path} value={other.path}>
          {other.needsInput ? `${other.title} (needs you)` : other.title}
        </option>
      ))}
    </select>
  );
}

interface BarButtonProps {
  icon: string;
  label: string;
  hint?: string;
  /** Hides the label first when the bar is narrow. */
  minor?: boolean;
  onClick(): void;
}

function BarButton({ icon, label, hint, minor, onClick }: BarButtonProps) {
  return (
    <Button
      variant="quiet"
      icon={icon}
      aria-label={label}
      title={hint ? `${label}: ${hint}` : label}
      // Ignore the second click of a double click, because Run Again replaces Stop in the same position.
      onClick={({ detail }) => detail < 2 && onClick()}
    >
      <span className={minor ? 'when-very-wide' : 'when-wide'}>{label}</span>
    </Button>
  );
}

function ReplayButtons({ mode }: { mode: TraceFrame['mode'] }) {
  return (
    <>
      <BarButton
        minor
        icon="history"
        label="Replay"
        hint="today's code, answered from this recording. Free."
        onClick={() => traceHost.notify('executeRunAction', { command: 'replay' })}
      />
      {mode !== 'rehearsal' && (
        <BarButton
          minor
          icon="sync"
          label="Re-run Changed"
          hint="only what your edits affect goes live."
          onClick={() => traceHost.notify('executeRunAction', { command: 'rerunChanged' })}
        />
      )}
    </>
  );
}

function RunControls({ frame: { status, mode, controllable, canRunAgain, agents } }: { frame: TraceFrame }) {
  const renderControl = (action: 'pause' | 'resume' | 'stop' | 'finish', icon: string, label: string) => (
    <BarButton icon={icon} label={label} onClick={() => traceHost.notify('controlRun', { action })} />
  );
  const isActive = controllable && (status === 'starting' || status === 'running' || status === 'paused');
  return (
    <>
      {status === 'paused' && renderControl('resume', 'debug-continue', 'Resume')}
      {isActive && status === 'running' && renderControl('pause', 'debug-pause', 'Pause')}
      {isActive && renderControl('stop', 'debug-stop', 'Stop')}
      {status === 'idle' && renderControl('finish', 'check', 'Finish')}
      {!isActive && canRunAgain && agents.length > 0 && <ReplayButtons mode={mode} />}
      {!isActive && canRunAgain && (
        <BarButton
          icon="debug-restart"
          label="Run Again"
          onClick={() => traceHost.notify('startRun', { command: 'runAgain' })}
        />
      )}
    </>
  );
}

export function RunBar({ frame }: { frame: TraceFrame }) {
  const showDetails = usePreferences((preferences) => preferences.showDetails);
  return (
    <header className="run-bar">
      <RunStatusLabel status={frame.status} needsInput={frame.inputRequests.length > 0} />
      {frame.badge && (
        <span className="mode-label" title={MODE_HINTS[frame.mode]}>
          {frame.badge}
        </span>
      )}
      <RunTitle frame={frame} />
      <span className="totals muted ellipsis" title={frame.totals} data-tokens={frame.tokens}>
        {frame.totals}
      </span>
      <RunControls frame={frame} />
      <IconButton
        icon={showDetails ? 'layout-sidebar-right' : 'layout-sidebar-right-off'}
        label={showDetails ? 'Hide Details' : 'Show Details'}
        onClick={() => usePreferences.setState({ showDetails: !showDetails })}
      />
    </header>
  );
}
