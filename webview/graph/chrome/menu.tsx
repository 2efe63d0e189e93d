import { type KeyboardEvent, type MouseEvent, useLayoutEffect, useRef } from 'react';
import { create } from 'zustand';
import { Icon } from '../../ui/icon';
import './menu.css';
import { formatShortcut } from './platform';

export interface MenuItem {
  label: string;
  run: () => void;
  shortcut?: string;
  /** Secondary text, displayed in the shortcut column. */
  note?: string;
  checked?: boolean;
}

/** Groups are separated by a line. `false` is an item that does not apply, and is omitted. */
export type MenuGroups = (MenuItem | false)[][];

interface MenuState {
  x: number;
  y: number;
  groups: MenuItem[][];
  opener: Element | null;
}

const useMenu = create<{ menu?: MenuState }>(() => ({}));

export function openMenu(x: number, y: number, groups: MenuGroups): void {
  const visibleGroups = groups
    .map((group) => group.filter((item) => item !== false))
    .filter((items) => items.length > 0);
  useMenu.setState({ menu: { x, y, groups: visibleGroups, opener: document.activeElement } });
}

export function openMenuBelow(event: MouseEvent, groups: MenuGroups): void {
  const { left, bottom } = event.currentTarget.getBoundingClientRect();
  openMenu(left, bottom + 2, groups);
}

function closeMenu(): void {
  const opener = useMenu.getState().menu?.opener;
  useMenu.setState({ menu: undefined });
  if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const items = [...event.currentTarget.querySelectorAll('button')];
  const index = items.findIndex((item) => item.matches(':focus'));
  const indexByKey: Record<string, number> = {
    ArrowDown: (index + 1) % items.length,
    ArrowUp: Math.max(index, 0) - 1,
    Home: 0,
    End: -1,
  };
  const targetIndex = indexByKey[event.key];
  if (targetIndex !== undefined) items.at(targetIndex)?.focus();
  else if (event.key === 'Escape' || event.key === 'Tab') closeMenu();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** The page's single menu, used for context menus and dropdowns. */
export function PopupMenu() {
  const menu = useMenu((state) => state.menu);
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const menuElement = element.current;
    if (!menu || !menuElement) return;
    menuElement.style.left = `${Math.max(4, Math.min(menu.x, innerWidth - menuElement.offsetWidth - 4))}px`;
    menuElement.style.top = `${Math.max(4, Math.min(menu.y, innerHeight - menuElement.offsetHeight - 4))}px`;
    const isKeyboardOpened = menu.opener?.matches(':focus-visible');
    ((isKeyboardOpened && menuElement.querySelector('button')) || menuElement).focus();
  }, [menu]);
  if (!menu) return null;
  return (
    <div
      ref={element}
      className="menu"
      role="menu"
      tabIndex={-1}
      onKeyDown={moveFocus}
      onBlur={(event) => {
        if (!event.currentTarget.contains(event.relatedTarget)) useMenu.setState({ menu: undefined });
      }}
    >
      {menu.groups.map((group) => (
        <div key={group[0]?.label} className="menu-group">
          {group.map(({ label, run, shortcut, note, checked }) => (
            <button
              key={label}
              type="button"
              {...(checked === undefined
                ? { role: 'menuitem' }
                : { role: 'menuitemcheckbox', 'aria-checked': checked })}
              onPointerMove={(event) => event.currentTarget.focus()}
              onClick={() => {
                closeMenu();
                run();
              }}
            >
              <Icon name={checked ? 'check' : 'blank'} />
              <span>{label}</span>
              {shortcut && <kbd aria-hidden>{formatShortcut(shortcut)}</kbd>}
              {note && <small>{note}</small>}
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}
