import { create } from 'zustand';
import { Button, IconButton } from '../../ui/button';
import { Icon } from '../../ui/icon';

interface ToastMessage {
  text: string;
  /** An error stays visible until it is dismissed or replaced. */
  isError?: boolean;
  action?: { label: string; run(): void };
}

const TOAST_DURATION_MS = 4000;
const useToast = create<{ message?: ToastMessage }>(() => ({}));
const dismissToast = () => useToast.setState({ message: undefined });
let dismissTimer: number | undefined;

export function showToast(message: ToastMessage): void {
  clearTimeout(dismissTimer);
  useToast.setState({ message });
  if (!message.isError) dismissTimer = setTimeout(dismissToast, TOAST_DURATION_MS);
}

export function Toast() {
  const message = useToast((state) => state.message);
  return (
    <div className="toast-area" role="status">
      {message && (
        <div className={`toast ${message.isError ? 'problem' : ''}`}>
          <Icon name={message.isError ? 'error' : 'check'} />
          <span>{message.text}</span>
          {message.action && (
            <Button variant="link" onClick={message.action.run}>
              {message.action.label}
            </Button>
          )}
          {message.isError && <IconButton icon="close" label="Dismiss" onClick={dismissToast} />}
        </div>
      )}
    </div>
  );
}
