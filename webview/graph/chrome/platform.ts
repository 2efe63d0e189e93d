export const IS_MAC = navigator.userAgent.includes('Mac');

/** Uses the macOS key symbols on macOS. */
export function formatShortcut(shortcut: string): string {
  return IS_MAC ? shortcut.replace('Ctrl+', '⌘').replace('Alt+', '⌥').replace('Delete', '⌘⌫') : shortcut;
}
