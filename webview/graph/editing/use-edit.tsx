import { useEffect, useRef, useState } from 'react';
import type { EditRejection } from '../../../src/refactor/plan';
import type { EditIntent } from '../../../src/tree/edit-intent';
import { Button } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { graphHost } from '../state/host';
import { showRejectionToast, submitEdit } from './edit';

/** Submits the edits of a form. After a rejection the form stays open, with its input and the reason. */
export function useEdit(onApplied?: () => void) {
  const isSubmitting = useRef(false);
  const [rejection, setRejection] = useState<EditRejection>();
  const isMounted = useRef(true);
  useEffect(
    () => () => {
      isMounted.current = false;
    },
    [],
  );
  async function submitIntent(intent: EditIntent) {
    if (isSubmitting.current) return;
    isSubmitting.current = true;
    const result = await submitEdit(intent);
    isSubmitting.current = false;
    setRejection(result.kind === 'refused' ? result : undefined);
    if (result.kind === 'refused' && !isMounted.current) showRejectionToast(result);
    if (result.kind === 'applied') onApplied?.();
  }
  return { submitIntent, rejection, clearRejection: () => setRejection(undefined) };
}

export function RejectionNote({
  rejection,
  locked,
}: {
  rejection: Omit<EditRejection, 'kind'> | undefined;
  locked?: boolean;
}) {
  if (!rejection) return null;
  const { reason, at } = rejection;
  return (
    <p className={`note ${locked ? 'locked' : 'error'}`} role={locked ? undefined : 'alert'}>
      <Icon name={locked ? 'lock' : 'error'} />
      <span>
        {reason}{' '}
        {at && (
          <Button variant="link" onClick={() => graphHost.notify('revealLocation', at)}>
            Go to line {at.line + 1}
          </Button>
        )}
      </span>
    </p>
  );
}
