import { type KeyboardEvent, useState } from 'react';
import type { EditIntent } from '../../src/tree/edit-intent';
import { formatCaveat, formatFieldValue } from '../../src/tree/format';
import { getScalar } from '../../src/tree/values';
import { formatShortcut } from '../graph/chrome/platform';
import { RejectionNote, useEdit } from '../graph/editing/use-edit';
import { getTreeKey, useGraph } from '../graph/state/store';
import { focusMainView } from '../graph/state/view-actions';
import { Button, IconButton } from '../ui/button';
import type { FieldProps } from './field-props';
import { LocationLink } from './location-link';
import { ValueEditor } from './value-editor';

interface PendingInput {
  text: string;
  /** The field's value when typing began. The edit is rejected if the source has changed since. */
  baseText: string | undefined;
}

/** Unsubmitted input by tree, agent and field. It is restored when the agent is selected again. */
const pendingInputs = new Map<string, PendingInput>();

/** A text input for the name, description or instructions. It is submitted on Enter or on blur. */
export function TextField(props: FieldProps) {
  const { agent, field, locked } = props;
  const { path, node } = agent;
  const { id } = field;
  const { value, from } = agent.fields[id];
  const scalar = getScalar(value);
  const currentText = from !== null && typeof scalar === 'string' ? scalar : undefined;
  const key = [useGraph(getTreeKey), path, id].join('\n');
  const [pendingInput, setInputState] = useState(pendingInputs.get(key));
  const [isPythonMode, setPythonMode] = useState(false);
  const setPendingInput = (nextInput: PendingInput | undefined) => {
    if (nextInput) pendingInputs.set(key, nextInput);
    else pendingInputs.delete(key);
    setInputState(nextInput);
  };
  const { submitIntent, rejection, clearRejection } = useEdit(() => {
    // Text typed while the edit was pending becomes new pending input, based on the submitted text.
    const latestInput = pendingInputs.get(key);
    setPendingInput(
      latestInput && latestInput.text !== pendingInput?.text
        ? { text: latestInput.text, baseText: pendingInput?.text }
        : undefined,
    );
  });

  function submitInput() {
    if (!pendingInput || pendingInput.text === (currentText ?? '')) return setPendingInput(undefined);
    const { text } = pendingInput;
    // After a rejection for a conflict, submitting again overwrites the current value.
    const baseText = rejection ? currentText : pendingInput.baseText;
    let intent: EditIntent = { kind: 'set', path, field: id, value: text, was: baseText };
    if (text === '' && node.kind === 'agent') intent = { kind: 'reset', path, field: id };
    else if (id === 'name') intent = { kind: 'rename', path, name: text.trim() };
    void submitIntent(intent);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape' && pendingInput) {
      event.stopPropagation();
      setPendingInput(undefined);
    } else if (event.key === 'Enter' && id !== 'instructions' && !event.shiftKey) {
      event.preventDefault();
      submitInput();
      // Leave the input, so that Ctrl+Z undoes the edit instead of the typing.
      focusMainView();
    }
  }

  const declaredField = node.declaredFields[id];
  const caveat = formatCaveat(value);
  const isUnknown = value.kind === 'unknown';
  const inputProps = {
    'aria-label': id,
    value: pendingInput?.text ?? currentText ?? '',
    placeholder: from === null ? (id === 'name' ? node.name : 'Not set') : undefined,
    readOnly: locked !== undefined,
    spellCheck: id !== 'name',
    onChange({ target }: { target: { value: string } }) {
      setPendingInput({
        text: target.value,
        baseText: pendingInput && !rejection ? pendingInput.baseText : currentText,
      });
      clearRejection();
    },
    onKeyDown,
  };
  return (
    <div className="field text-field" data-field={id} data-state={agent.fields[id].state}>
      <div className="text-label">
        <span title={field.help}>{id}</span>
        {declaredField?.origin && (
          <LocationLink span={declaredField.origin}>
            {formatFieldValue(id, { kind: 'scalar', value: declaredField.expression ?? '' }, 28)}
          </LocationLink>
        )}
        {!locked && !isPythonMode && (
          <IconButton
            icon="code"
            className="on-hover"
            label={`Write ${id} as Python`}
            onClick={() => setPythonMode(true)}
          />
        )}
      </div>
      {isPythonMode ? (
        <ValueEditor {...props} python onClose={() => setPythonMode(false)} />
      ) : isUnknown ? (
        <code className="field-value">{formatFieldValue(id, value, 300)}</code>
      ) : (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            submitInput();
          }}
          onBlur={(event) =>
            !event.currentTarget.contains(event.relatedTarget) && !rejection && submitInput()
          }
        >
          {id === 'name' ? (
            <input {...inputProps} onFocus={(event) => event.target.select()} />
          ) : (
            <textarea {...inputProps} />
          )}
          {pendingInput && id === 'instructions' && (
            <div className="editor-actions">
              <span className="muted">{formatShortcut('Ctrl+Enter')}</span>
              <Button onClick={() => setPendingInput(undefined)}>Cancel</Button>
              <Button variant="primary" type="submit">
                Apply
              </Button>
            </div>
          )}
          <RejectionNote rejection={pendingInput && rejection} />
        </form>
      )}
      {caveat && <p className="note">{caveat}</p>}
      <RejectionNote rejection={locked} locked />
    </div>
  );
}
