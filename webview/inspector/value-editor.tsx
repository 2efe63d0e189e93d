import { useEffect, useState } from 'react';
import type { AccountChoiceViewModel } from '../../src/protocol/graph';
import { listModelChoices } from '../../src/protocol/model-choices';
import type { FieldValue } from '../../src/tree/edit-intent';
import { formatPythonScalar } from '../../src/tree/format';
import { findUnknown, getScalar } from '../../src/tree/values';
import { RejectionNote, useEdit } from '../graph/editing/use-edit';
import { graphHost } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { Button } from '../ui/button';
import { EditorForm } from './editor-form';
import type { FieldProps } from './field-props';
import { parseNumber } from './parse-number';
import { useAccountChoices } from './use-account-choices';

/** Returns the values that are offered as buttons. */
function getSuggestions(
  { field, tree }: FieldProps,
  accountChoices: AccountChoiceViewModel[],
  inputText: string | undefined,
): string[] {
  if (field.type.kind === 'choice') return [...field.type.choices];
  if (field.id !== 'model') return [];
  return [...listModelChoices(tree, accountChoices).keys()].filter((model) =>
    model.includes(inputText ?? ''),
  );
}

/** Returns the source text of the field's argument, or else its scalar value as a Python literal. */
function useSource({ agent, field }: FieldProps): string {
  const scalarValue = getScalar(agent.fields[field.id].value) ?? null;
  const [source, setSource] = useState<string>();
  const { path } = agent;
  useEffect(() => {
    const tree = useGraph.getState().tree?.ref;
    if (tree) void graphHost.request('getFieldSource', { tree, path, field: field.id }).then(setSource);
  }, [path, field.id]);
  return source ?? (scalarValue === null ? '' : formatPythonScalar(scalarValue));
}

/** Edits one field, with a control for its type or as a Python expression. */
export function ValueEditor(props: FieldProps & { python?: boolean; onClose(): void }) {
  const { agent, field, onClose } = props;
  const { id, type } = field;
  const { value } = agent.fields[id];
  const requiresPython = props.python || type.kind === 'object';
  const [isPythonMode, setPythonMode] = useState(
    requiresPython || (findUnknown(value) !== undefined && id in agent.node.declaredFields),
  );
  const [inputText, setInputText] = useState<string>();
  const [code, setCode] = useState<string>();
  const [validationError, setValidationError] = useState<string>();
  const source = useSource(props);
  const accountChoices = useAccountChoices(id);
  const { submitIntent, rejection } = useEdit(onClose);
  const text = inputText ?? String(getScalar(value) ?? '');
  const submitValue = (newValue: FieldValue) =>
    submitIntent({ kind: 'set', path: agent.path, field: id, value: newValue });

  function submitForm() {
    const trimmedInput = (isPythonMode ? (code ?? source) : text).trim();
    const number = !isPythonMode && type.kind === 'number' ? parseNumber(trimmedInput, type) : undefined;
    const errorMessage =
      typeof number === 'string' ? number : trimmedInput === '' ? 'Enter a value.' : undefined;
    setValidationError(errorMessage);
    if (!errorMessage) void submitValue(isPythonMode ? { python: trimmedInput } : (number ?? trimmedInput));
  }

  const details = new Map(accountChoices.map((choice) => [choice.value, choice.detail]));
  const isChoiceOnly = !isPythonMode && type.kind === 'choice';
  const classNames = type.kind === 'object' ? (type.choices ?? []) : [];
  const suggestedValues = isPythonMode ? [] : getSuggestions(props, accountChoices, inputText);
  return (
    <EditorForm
      label={`Edit ${id}`}
      confirmLabel={isChoiceOnly ? undefined : 'Apply'}
      onSubmit={submitForm}
      onClose={onClose}
      extraActions={
        !requiresPython && (
          <Button
            variant="quiet"
            icon="code"
            aria-pressed={isPythonMode}
            title="Give it as a Python expression"
            onClick={() => setPythonMode(!isPythonMode)}
          >
            Python
          </Button>
        )
      }
    >
      {isPythonMode ? (
        <textarea
          className="code"
          aria-label={`${id} as Python`}
          placeholder="A Python expression"
          spellCheck={false}
          value={code ?? source}
          onChange={(event) => setCode(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.ctrlKey || event.metaKey) return;
            event.preventDefault();
            submitForm();
          }}
        />
      ) : (
        !isChoiceOnly && (
          <input
            aria-label={id}
            aria-invalid={validationError !== undefined}
            inputMode={type.kind === 'number' ? 'decimal' : undefined}
            spellCheck={false}
            value={text}
            onChange={(event) => setInputText(event.target.value)}
          />
        )
      )}
      <RejectionNote rejection={validationError ? { reason: validationError } : rejection} />
      <div className={accountChoices.length > 0 ? 'definitions' : 'picks'}>
        {suggestedValues.map((suggestion) => (
          <Button
            key={suggestion}
            variant={accountChoices.length > 0 ? 'quiet' : 'secondary'}
            aria-pressed={suggestion === getScalar(value)}
            onClick={() => submitValue(suggestion)}
          >
            {suggestion}
            {details.has(suggestion) && <span className="muted ellipsis">{details.get(suggestion)}</span>}
          </Button>
        ))}
        {classNames.map((name) => (
          <Button key={name} onClick={() => setCode(`agents.${name}()`)}>
            {name}
          </Button>
        ))}
      </div>
      <p className="note">{field.help}</p>
    </EditorForm>
  );
}
