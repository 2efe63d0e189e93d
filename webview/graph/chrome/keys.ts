import type { KeyboardEvent as ReactKeyboardEvent } from 'react';
import { getAgentMenuItems } from '../editing/agent-commands';
import { runHistoryAction } from '../editing/edit';
import { getSelectedAgent, useGraph } from '../state/store';
import { focusOnNextFrame } from '../state/view-actions';
import { openMenu } from './menu';
import { IS_MAC } from './platform';

export function openFind(): void {
  useGraph.setState((state) => ({ query: state.query ?? '' }));
  focusOnNextFrame('.find input');
}

/**
 * Handles undo, redo, save and find, which VS Code would otherwise route to the panel, where they have no
 * effect.
 */
export function registerPageShortcuts(): void {
  document.addEventListener('keydown', (event) => {
    if (!(IS_MAC ? event.metaKey : event.ctrlKey) || event.altKey) return;
    // On a non-Latin keyboard layout, use the physical key from `event.code`.
    const key = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace('Key', '')).toLowerCase();
    const { target } = event;
    const isTextInput =
      target instanceof HTMLElement &&
      target.matches('textarea, input:not([type="radio"], [type="checkbox"])');
    if (key === 'enter' && target instanceof HTMLTextAreaElement) target.form?.requestSubmit();
    else if (key === 'z' || key === 'y') {
      event.stopPropagation();
      if (isTextInput) return;
      void runHistoryAction(key === 'y' || event.shiftKey ? 'redo' : 'undo');
    } else if (key === 's' && !event.shiftKey) {
      // Apply the pending input first, so that it is saved too.
      if (isTextInput) target.closest<HTMLFormElement>('.text-field > form:not(.editor)')?.requestSubmit();
      void runHistoryAction('save');
    } else if (key === 'f' && !event.shiftKey) openFind();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}

export function openAgentMenu(x: number, y: number): void {
  const agent = getSelectedAgent(useGraph.getState());
  if (agent) openMenu(x, y, getAgentMenuItems(agent));
}

function getShortcutName({ key, altKey, ctrlKey, metaKey, shiftKey }: ReactKeyboardEvent): string {
  if (metaKey && key === 'Backspace') return 'Delete';
  const name = key === ' ' ? 'Space' : key.length === 1 ? key.toUpperCase() : key.replace('Arrow', '');
  const hasShift = shiftKey && key.length > 1;
  return `${ctrlKey || metaKey ? 'Ctrl+' : ''}${altKey ? 'Alt+' : ''}${hasShift ? 'Shift+' : ''}${name}`;
}

/** Handles a key on the graph or the table with one of `viewActions`, or a command on the selected agent. */
export function handleViewKey(event: ReactKeyboardEvent, viewActions: Record<string, () => void>): void {
  const agent = getSelectedAgent(useGraph.getState());
  if (!agent || event.target !== event.currentTarget) return;
  const shortcut = getShortcutName(event);
  const openContextMenu = () => {
    const bounds = (
      event.currentTarget.querySelector('.selected') ?? event.currentTarget
    ).getBoundingClientRect();
    openAgentMenu(bounds.left + 24, bounds.top + 24);
  };
  const commands = getAgentMenuItems(agent)
    .flat()
    .filter((item) => item !== false);
  const action =
    { ...viewActions, ContextMenu: openContextMenu, 'Shift+F10': openContextMenu }[shortcut] ??
    commands.find((item) => item.shortcut === shortcut)?.run;
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
