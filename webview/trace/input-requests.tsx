import { useState } from 'react';
import { parseJsonOrText } from '../../src/common/json-or-text';
import type { InputRequestViewModel } from '../../src/trace/view/trace-frame';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { selectSpan, traceHost } from './store';

type Decision = 'once' | 'always' | 'deny';

const PROMPTS: Record<
  InputRequestViewModel['kind'],
  { icon: string; verbPhrase: string; choices: [Decision, string][] }
> = {
  approval: {
    icon: 'shield',
    verbPhrase: 'asks to call',
    choices: [
      ['once', 'Allow Once'],
      ['always', 'Allow for This Run'],
      ['deny', 'Deny'],
    ],
  },
  signIn: {
    icon: 'key',
    verbPhrase: 'needs you to sign in to',
    choices: [
      ['once', 'I Have Signed In'],
      ['deny', 'Deny'],
    ],
  },
  clientTool: { icon: 'person', verbPhrase: 'waits for the result of', choices: [['deny', 'Deny']] },
  budget: {
    icon: 'dashboard',
    verbPhrase: '',
    choices: [
      ['once', 'Continue'],
      ['always', 'Lift the Budget'],
      ['deny', 'Stop the Run'],
    ],
  },
};

function ResultForm({ requestId }: { requestId: string }) {
  const [text, setText] = useState('');
  return (
    <form
      className="buttons"
      onSubmit={(event) => {
        event.preventDefault();
        traceHost.notify('answerInputRequest', { requestId, answer: { value: parseJsonOrText(text) } });
      }}
    >
      <input
        aria-label="Result"
        placeholder="Text or JSON"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button variant="primary" type="submit">
        Return
      </Button>
    </form>
  );
}

function InputRequestItem({
  id: requestId,
  kind,
  agent,
  subject,
  detail,
  span,
  hasPage,
}: InputRequestViewModel) {
  const { icon, verbPhrase, choices } = PROMPTS[kind];
  return (
    <li className="question" data-kind={kind}>
      <button type="button" className="asked" title={detail} onClick={() => selectSpan(span)}>
        <Icon name={icon} />
        <span className="ellipsis">
          <b>{agent}</b> {verbPhrase} <b>{subject}</b> <span className={agent ? 'muted' : ''}>{detail}</span>
        </span>
      </button>
      <div className="buttons">
        {kind === 'clientTool' && <ResultForm requestId={requestId} />}
        {hasPage && (
          <Button
            variant="primary"
            icon="link-external"
            onClick={() => traceHost.notify('openSignIn', { requestId })}
          >
            Open Sign-In Page
          </Button>
        )}
        {choices.map(([decision, label]) => (
          <Button
            key={decision}
            variant={decision === 'once' && !hasPage ? 'primary' : 'secondary'}
            // Ignore the second click of a double click, which would answer the next request in this
            // position.
            onClick={({ detail: clickCount }) =>
              clickCount < 2 && traceHost.notify('answerInputRequest', { requestId, answer: { decision } })
            }
          >
            {label}
          </Button>
        ))}
      </div>
    </li>
  );
}

export function InputRequestList({ requests }: { requests: InputRequestViewModel[] }) {
  return (
    <ul className="questions" aria-label="Questions for you" aria-live="polite">
      {requests.map((request) => (
        <InputRequestItem key={request.id} {...request} />
      ))}
    </ul>
  );
}
