import { existsSync } from 'node:fs';

/** Splits `FILE:NAME`. A drive letter, or a colon in the name of an existing file, is part of the path. */
export function splitProgram(program: string): { path: string; variable: string | undefined } {
  const [, path = program, variable] = (!existsSync(program) && /^(.{2,}):([^:/\\]+)$/s.exec(program)) || [];
  return { path, variable };
}
