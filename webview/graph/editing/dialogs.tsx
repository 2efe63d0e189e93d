import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { formatCount } from '../../../src/common/format-count';
import type { AgentImpact } from '../../../src/refactor/plan';
import { Button } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { useGraph } from '../state/store';
import { focusMainView } from '../state/view-actions';
import './dialogs.css';
import { useDialogs } from './edit';
import { RejectionNote, useEdit } from './use-edit';

interface DialogProps {
  title: string;
  confirmLabel: string;
  onConfirm(form: FormData): void;
  onCancel(): void;
  children: ReactNode;
}

function Dialog({ title, confirmLabel, onConfirm, onCancel, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const headingId = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input, [type="submit"]')?.focus();
    return () => (opener instanceof HTMLElement && opener.isConnected ? opener.focus() : focusMainView());
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={headingId} onCancel={onCancel}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onConfirm(new FormData(event.currentTarget));
        }}
      >
        <h2 id={headingId}>{title}</h2>
        <div className="dialog-body">{children}</div>
        <footer>
          <Button onClick={onCancel}>Cancel</Button>
          <Button variant="primary" type="submit">
            {confirmLabel}
          </Button>
        </footer>
      </form>
    </dialog>
  );
}

function AddSubagentDialog({ path }: { path: string }) {
  const parentName = useGraph((state) => state.resolved?.byPath.get(path)?.node.name);
  const closeDialog = () => useDialogs.setState({ newSubagentParent: undefined });
  const { submitIntent, rejection } = useEdit(() => {
    closeDialog();
    focusMainView();
  });
  const submitForm = (form: FormData) => {
    const getFormValue = (name: string) => String(form.get(name)).trim();
    void submitIntent({
      kind: 'add',
      path,
      name: getFormValue('name'),
      description: getFormValue('description'),
      instructions: getFormValue('instructions'),
    });
  };
  return (
    <Dialog
      title={`New subagent of ${parentName}`}
      confirmLabel="Add"
      onConfirm={submitForm}
      onCancel={closeDialog}
    >
      <label className="labelled">
        Name
        <input name="name" required placeholder="researcher" autoComplete="off" spellCheck={false} />
      </label>
      <label className="labelled">
        Description
        <input
          name="description"
          required
          placeholder="When its parent should delegate to it"
          autoComplete="off"
        />
      </label>
      <label className="labelled">
        Instructions
        <textarea name="instructions" required rows={4} placeholder="Its system prompt" />
      </label>
      <RejectionNote rejection={rejection} />
    </Dialog>
  );
}

const MAX_LISTED_AGENTS = 100;

function ImpactList({ impact }: { impact: AgentImpact[] }) {
  const rootName = useGraph((state) => state.tree?.root.name);
  if (impact.length === 0) return <p className="muted">No agent’s effective settings change.</p>;
  return (
    <ul className="impact" aria-label="What changes">
      {impact.slice(0, MAX_LISTED_AGENTS).map(({ path, changes }) => (
        <li key={path}>
          <strong>{path || rootName}</strong>
          {changes.map(({ field, before, after }) => (
            <div key={field}>
              <span className="muted">{field}</span>
              <span>
                <del>{before}</del> <Icon name="arrow-right" label="becomes" /> <ins>{after}</ins>
              </span>
            </div>
          ))}
        </li>
      ))}
      {impact.length > MAX_LISTED_AGENTS && (
        <li className="muted">and {formatCount(impact.length - MAX_LISTED_AGENTS, 'more agent')}</li>
      )}
    </ul>
  );
}

function ChoiceDialog({ choice, respond }: NonNullable<ReturnType<typeof useDialogs.getState>['prompt']>) {
  const [selectedOption, setSelectedOption] = useState(choice.options[0]);
  const hasSingleOption = choice.options.length === 1;
  return (
    <Dialog
      title={choice.question}
      confirmLabel={hasSingleOption && selectedOption ? selectedOption.label : 'Apply'}
      onConfirm={() => respond(selectedOption?.request)}
      onCancel={() => respond(undefined)}
    >
      {!hasSingleOption &&
        choice.options.map((option) => (
          <label key={option.label} className="option">
            <input
              type="radio"
              name="option"
              checked={option === selectedOption}
              onChange={() => setSelectedOption(option)}
            />
            {option.label}
          </label>
        ))}
      {selectedOption && <ImpactList impact={selectedOption.impact} />}
    </Dialog>
  );
}

export function Dialogs() {
  const { prompt, newSubagentParent } = useDialogs();
  return (
    <>
      {newSubagentParent !== undefined && <AddSubagentDialog path={newSubagentParent} />}
      {prompt && <ChoiceDialog key={prompt.choice.question} {...prompt} />}
    </>
  );
}
