import { RUN_STATUS_DISPLAY } from '../../src/trace/span-text';
import type { RunStatus } from '../../src/trace/view/trace-frame';
import { Icon } from '../ui/icon';
import './run-status.css';

/** Shows the run status as an icon and a label. `needsInput` takes precedence over `status`. */
export function RunStatusLabel({ status, needsInput = false }: { status: RunStatus; needsInput?: boolean }) {
  const { label, icon, spins } = RUN_STATUS_DISPLAY[status];
  return (
    <span className={`standing ${needsInput ? 'blocked' : status}`} role="status">
      <Icon name={needsInput ? 'bell-dot' : icon} spin={spins && !needsInput} />
      {needsInput ? 'Needs you' : label}
    </span>
  );
}
