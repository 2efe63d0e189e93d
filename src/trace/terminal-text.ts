const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Escapes control characters, so that model or tool output cannot send commands to a terminal. */
export function escapeForTerminal(text: string) {
  return text.replaceAll('\r\n', '\n').replace(CONTROL_CHARACTERS, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
  });
}
