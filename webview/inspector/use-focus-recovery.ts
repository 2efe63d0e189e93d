import { type FocusEvent, useEffect, useRef } from 'react';

/**
 * Restores the focus when the focused control is removed, as by Reset or Remove, so that the keyboard still
 * works. The focus moves to the same field, or else to the element that uses the returned `onFocus` handler.
 */
export function useFocusRecovery(): (event: FocusEvent<HTMLElement>) => void {
  const lastFocus = useRef<{ control: Element; field: Element | null; container: HTMLElement }>(undefined);
  useEffect(() => {
    if (!lastFocus.current || lastFocus.current.control.isConnected) return;
    const { field, container } = lastFocus.current;
    lastFocus.current = undefined;
    if (!document.hasFocus() || document.activeElement !== document.body) return;
    ((field?.isConnected && field.querySelector('button')) || container).focus({ preventScroll: true });
  });
  return ({ target, currentTarget }) => {
    lastFocus.current = { control: target, field: target.closest('.field'), container: currentTarget };
  };
}
