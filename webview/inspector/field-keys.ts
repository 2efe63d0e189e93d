import type { KeyboardEvent } from 'react';

const OFFSET_BY_KEY: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };
const ROW_SELECTOR = 'section > h3, .field:not(.text-field)';

/** The arrow keys move the focus by one field, whereas Tab stops at every link and button. */
export function handleFieldArrowKey(event: KeyboardEvent<HTMLElement>): void {
  const { target, currentTarget, key } = event;
  const offset = OFFSET_BY_KEY[key];
  if (!offset || !(target instanceof Element) || target.closest('form')) return;
  const rows = [...currentTarget.querySelectorAll(ROW_SELECTOR)].filter((row) => row.querySelector('button'));
  const row = rows[rows.findIndex((candidate) => candidate.contains(target)) + offset];
  if (!row) return;
  event.preventDefault();
  (row.querySelector<HTMLElement>('.switch [aria-pressed="true"]') ?? row.querySelector('button'))?.focus();
}
