import { IconButton } from '../ui/button';
import { traceHost, usePreferences } from './store';

/** The input for the next message to the root agent. */
export function Composer({ idle }: { idle: boolean }) {
  const pendingInput = usePreferences((preferences) => preferences.draft);
  const sendMessage = () => {
    if (pendingInput.trim() === '') return;
    traceHost.notify('sendMessage', { message: pendingInput });
    usePreferences.setState({ draft: '' });
  };
  return (
    <div className="composer">
      <textarea
        rows={1}
        aria-label="Message to the root agent"
        placeholder={idle ? 'Reply to the root agent' : 'Reply to the root agent, once this turn is over'}
        value={pendingInput}
        onChange={(event) => usePreferences.setState({ draft: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          sendMessage();
        }}
      />
      <IconButton icon="send" label="Send" disabled={pendingInput.trim() === ''} onClick={sendMessage} />
    </div>
  );
}
