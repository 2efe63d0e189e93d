import { FIELD_STATE_DISPLAY } from '../../src/tree/format';
import type { FieldState } from '../../src/tree/inherit-fields';

/** Shows a distinct symbol for each `state`, so that states do not differ by colour alone. */
export function StateMark({ state }: { state: FieldState }) {
  return (
    <span className="state-mark" data-state={state} role="img" aria-label={state}>
      {FIELD_STATE_DISPLAY[state].mark}
    </span>
  );
}
