/** `$(name)` in a quick pick would be drawn as an icon. */
export const escapeIcons = (text: string) => text.replaceAll('$(', '\\$(');
