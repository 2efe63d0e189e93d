/** The only reader of `pyproject.toml`. */
import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import * as z from 'zod';
import { getErrorMessage } from '../common/error-message';
import { type Files, joinPath } from '../python/files';

import { getLimitCode } from '../python/limits';
import { LineIndex, type OffsetSpan, type Position } from '../python/span';

type PyprojectSpan = OffsetSpan & Position & { endLine: number; endColumn: number };

interface PyprojectError {
  span: PyprojectSpan;
  message: string;
}

/** A missing or invalid setting has its default, so that an invalid file hides no tree. */
export interface Pyproject {
  entryPoint?: string;
  ignoredRules: readonly string[];
  readOnlyNames: readonly string[];
  /** Set when the file cannot be read or parsed, unless it has none of these settings. */
  syntaxError?: PyprojectError & { code: 'syntax-error' | 'past-limit' };
  /** Settings whose values have the wrong type. */
  settingErrors: readonly PyprojectError[];
  /** The span of `ruleId` in the `ignore` setting. */
  locateIgnoredRule(ruleId: string): PyprojectSpan;
}

const nameListSchema = z.union([z.array(z.string()), z.string().transform((name) => [name])]);
const ENTRY_POINT_PATH = ['tool', 'mistralai', 'agents', 'entrypoint'];
const IGNORE_PATH = ['tool', 'agent-tree', 'ignore'];
const READ_ONLY_PATH = ['tool', 'agent-tree', 'read-only'];

/** The last result for each path. `readPyproject` is called once per Python file. */
const cache = new Map<string, { text: string; pyproject: Pyproject }>();

export function readPyproject(projectRoot: string, files: Files): Pyproject {
  const file = joinPath(projectRoot, 'pyproject.toml');
  let text = '';
  try {
    text = files.read(file) ?? '';
    const cached = cache.get(file);
    if (cached?.text === text) return cached.pyproject;
    const pyproject = parsePyproject(file, text);
    cache.set(file, { text, pyproject });
    return pyproject;
  } catch (error) {
    const isRelevant = !(error instanceof TomlError) || /entrypoint|tool\.agent-tree/.test(text);
    return {
      ...parsePyproject(file, ''),
      ...(isRelevant && { syntaxError: toSyntaxError(file, text, error) }),
    };
  }
}

function parsePyproject(file: string, text: string): Pyproject {
  const document = parse(text);
  const settingErrors: PyprojectError[] = [];

  function readSetting<Value>(path: string[], schema: z.ZodType<Value>, expectedType: string) {
    const { success, data } = schema.optional().safeParse(getNestedValue(document, path));
    if (!success) {
      const span = locateToken(file, text, path, path.at(-1) ?? '');
      settingErrors.push({ span, message: `${path.join('.')} must be ${expectedType}. It has no effect.` });
    }
    return data;
  }

  return {
    entryPoint: readSetting(ENTRY_POINT_PATH, z.string(), 'a string, such as "main:agent"'),
    ignoredRules: readSetting(IGNORE_PATH, nameListSchema, 'a list of rule ids') ?? [],
    readOnlyNames: readSetting(READ_ONLY_PATH, nameListSchema, 'a list of tool and hook names') ?? [],
    settingErrors,
    locateIgnoredRule: (ruleId) => locateToken(file, text, IGNORE_PATH, ruleId),
  };
}

function getNestedValue(document: unknown, path: readonly string[]): unknown {
  return path.reduce((table, key) => Reflect.get(Object(table), key), document);
}

/** The parser gives no positions. The right occurrence of `token` is the one whose change alters the value at `path`. */
function locateToken(file: string, text: string, path: readonly string[], token: string): PyprojectSpan {
  const value = getNestedValue(parse(text), path);
  const affectsValue = (offset: number) => {
    const before = text.slice(0, offset);
    const after = text.slice(offset + token.length);
    if (/[\w-]/.test(before.slice(-1) + after.slice(0, 1))) return false;
    try {
      return !isDeepStrictEqual(getNestedValue(parse(`${before}${token}_${after}`), path), value);
    } catch {
      // The occurrence is part of a number or a boolean, and not of a key or a string.
      return false;
    }
  };
  let start = token ? text.indexOf(token) : -1;
  while (start >= 0 && !affectsValue(start)) start = text.indexOf(token, start + 1);
  if (start >= 0) return createSpan(file, text, start, start + token.length);
  // An empty or escaped string is reported at its key.
  const key = path.at(-1) ?? '';
  return token === key ? createSpan(file, text, 0, 0) : locateToken(file, text, path, key);
}

function createSpan(file: string, text: string, start: number, end: number): PyprojectSpan {
  const lines = new LineIndex(text);
  const { line: endLine, column: endColumn } = lines.getPosition(end);
  return { file, start, end, ...lines.getPosition(start), endLine, endColumn };
}

function toSyntaxError(file: string, text: string, error: unknown): Pyproject['syntaxError'] {
  const [line, column] = error instanceof TomlError ? [error.line - 1, error.column - 1] : [0, 0];
  const setting = text && !text.includes('entrypoint') ? 'The list of ignored rules' : 'The entry point';
  const [cause] = getErrorMessage(error).split('\n');
  const span = { file, start: 0, end: 0, line, column, endLine: line, endColumn: column };
  const code = getLimitCode(error) ? 'past-limit' : 'syntax-error';
  return { code, span, message: `${setting} cannot be read. ${cause}` };
}
