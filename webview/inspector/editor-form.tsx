import { type ReactNode, useEffect, useRef } from 'react';
import { Button } from '../ui/button';

interface EditorFormProps {
  label: string;
  /** The label of the submit button. Omit it if `children` submit the edit themselves. */
  confirmLabel?: string;
  /** Rendered at the start of the button row. */
  extraActions?: ReactNode;
  onSubmit(): void;
  onClose(): void;
  children: ReactNode;
}

/** A form that opens under a field. It takes the focus, and gives it back to the field when it closes. */
export function EditorForm({
  label,
  confirmLabel,
  extraActions,
  onSubmit,
  onClose,
  children,
}: EditorFormProps) {
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => {
    const element = form.current;
    const field = element?.closest('.field');
    const firstControl =
      element?.querySelector<HTMLElement>('input:not([type="checkbox"]), textarea') ??
      element?.querySelector('button');
    firstControl?.focus({ preventScroll: true });
    if (firstControl instanceof HTMLInputElement) firstControl.select();
    // Suggestions load asynchronously and increase the form's height.
    const observer = new ResizeObserver(() => element?.scrollIntoView({ block: 'nearest' }));
    if (element) observer.observe(element);
    return () => {
      observer.disconnect();
      if (document.activeElement === document.body)
        field?.querySelector<HTMLElement>('.field-actions button, textarea, input')?.focus();
    };
  }, []);
  return (
    <form
      ref={form}
      className="editor"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.stopPropagation();
        onClose();
      }}
    >
      {children}
      <div className="editor-actions">
        <span>{extraActions}</span>
        <Button onClick={onClose}>Cancel</Button>
        {confirmLabel && (
          <Button variant="primary" type="submit">
            {confirmLabel}
          </Button>
        )}
      </div>
    </form>
  );
}
