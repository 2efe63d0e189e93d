import { getErrorMessage } from '../../common/error-message';
import { readAttribute } from '../evaluate/attributes';
import { createDictFromPairs } from '../evaluate/dicts';
import { reportImportFailure } from '../evaluate/import-failures';
import { requireString } from '../evaluate/try-operation';
import { makeNumber, UndecidableError } from '../evaluate/value-factories';
import { getBasename, isInsideDirectory } from '../files';
import { getLimitCode } from '../limits';
import { normalizeNewlines } from '../syntax/read-string';
import type { StringValue, Value } from '../values';
import { parsePythonJson, parseToml, parseYaml } from './data-formats';
import type { Builtin, Invocation } from './invocation';
import { dumpJson } from './json-text';
import { bindMethod } from './methods';
import { getPathArgument, resolveProjectPath } from './paths';

export const DATA_FILES: Record<string, Builtin> = {
  'builtins.open': (call) => openFile(call, getPathArgument(call), 1),
  'json.dumps': (call) => dumpJson(call),
  'json.loads': (call) => parseData(call, call.limitArguments(1).getString(0), parsePythonJson),
  'json.load': (call) => parseData(call, readFileArgument(call), parsePythonJson),
  'tomllib.loads': (call) => parseData(call, call.limitArguments(1).getString(0), parseToml),
  'tomllib.load': (call) => parseData(call, readFileArgument(call), parseToml),
  'yaml.safe_load': (call) =>
    parseData(
      call,
      call.getArgument(0).kind === 'native' ? readFileArgument(call) : call.limitArguments(1).getString(0),
      parseYaml,
    ),
};

export function readTextFile(
  call: Invocation,
  path: string,
  encoding = 'utf-8',
  keepsLineEnds = false,
): StringValue {
  const file = resolveProjectPath(call.state, path);
  const text = readProjectFile(call, file);
  if (text === undefined) {
    const reason = `The file ${getBasename(file)} does not exist`;
    reportImportFailure(call.state, { location: call.at, reason, unless: 'file' });
    throw new UndecidableError(reason);
  }
  if (text.includes('\ufffd') || (!/^utf[-_]?8([-_]sig)?$/i.test(encoding) && /\P{ASCII}/u.test(text))) {
    throw new UndecidableError(`The file ${getBasename(file)} is not read as UTF-8`);
  }
  return {
    kind: 'str',
    origin: call.at,
    value: keepsLineEnds ? text : normalizeNewlines(text),
    textFile: file,
  };
}

/** A missing file gives an unknown: the path may be a directory, or be created later. */
export function checkFileExists(call: Invocation, path: string): Value {
  if (readProjectFile(call, resolveProjectPath(call.state, path)) !== undefined) return call.makeBool(true);
  throw new UndecidableError('It depends on which files are on disk');
}

function readProjectFile(call: Invocation, file: string): string | undefined {
  if (!isInsideDirectory(call.state.options.root, file))
    throw new UndecidableError('It depends on a file outside the project');
  // `.env` files contain secrets, which must not be displayed or exported as part of a tree.
  if (/^\.env(\.|$)/.test(getBasename(file)))
    throw new UndecidableError(`It depends on ${getBasename(file)}`);
  try {
    return call.state.read(file);
  } catch (error) {
    throw new UndecidableError(getErrorMessage(error), getLimitCode(error));
  }
}

/** `modeIndex` is the position of the `mode` argument. Only a single read of the entire file is modeled. */
export function openFile(call: Invocation, path: string, modeIndex: number): Value {
  const mode = call.getOptionalString(modeIndex, 'mode') ?? 'r';
  const newline = call.getOptionalString(modeIndex + 4, 'newline');
  if (!/^r[tb]?$/.test(mode) || newline) throw new UndecidableError();
  const contents = call.makeSequenceFromValues('iterator', [
    readTextFile(call, path, call.getOptionalString(modeIndex + 2, 'encoding'), newline === ''),
  ]);
  const readContents: Builtin = (methodCall) => {
    methodCall.limitArguments(0).state.heap.recordMutation(contents);
    const text = contents.items.pop();
    if (text?.value.kind !== 'str') throw new UndecidableError();
    return { ...text.value, origin: methodCall.at };
  };
  const methods = new Map<string, Builtin>([
    ['read', readContents],
    [RAW_READ, readContents],
    [
      'readlines',
      (methodCall) =>
        methodCall.makeSequenceFromValues(
          'list',
          (
            requireString(call.state, readContents(methodCall)).match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []
          ).map((line) => methodCall.makeString(line)),
        ),
    ],
    ['close', (methodCall) => methodCall.makeNone()],
  ]);
  const getAttribute = (name: string) => {
    const method = mode === 'rb' && name.startsWith('read') ? undefined : methods.get(name);
    return method && bindMethod(call.state, contents, call.at, method);
  };
  return { kind: 'native', origin: call.at, references: [contents], getAttribute };
}

/** Internal method by which parsers read a file, which may be open in binary mode. */
const RAW_READ = '<read>';

function readFileArgument(call: Invocation): string {
  return readFileObject(call, call.limitArguments(1).getArgument(0));
}

export function readFileObject(call: Invocation, file: Value): string {
  if (file.kind !== 'native') throw new UndecidableError(file);
  return requireString(call.state, call.callFunction(readAttribute(call.state, file, RAW_READ, call.at)));
}

export function parseData(call: Invocation, text: string, parse: (text: string) => unknown): Value {
  // A YAML alias is the same object again, which also keeps a file of nested aliases small.
  const converted = new Map<object, Value>();
  const convertValue = (data: unknown): Value => {
    call.state.consumeSteps(1);
    if (typeof data === 'string') return call.makeString(data);
    if (typeof data === 'boolean') return call.makeBool(data);
    if (typeof data === 'bigint') return call.makeInt(Number(data));
    if (typeof data === 'number') return makeNumber('float', data, call.at);
    if (typeof data !== 'object' || data === null) return call.makeNone();
    const value = converted.get(data) ?? convertContainer(data);
    converted.set(data, value);
    return value;
  };
  const convertContainer = (data: object): Value => {
    if (Array.isArray(data)) return call.makeSequenceFromValues('list', data.map(convertValue));
    // JavaScript reorders numeric keys, and converts YAML's non-string keys to strings.
    const unsupportedKey = parse === parseYaml ? /^(-?[\d.]+|true|false|null)$| GMT/ : /^\d+$/;
    const entries = Object.entries(data);
    if (data instanceof Date || entries.some(([key]) => unsupportedKey.test(key)))
      return call.state.createUnknown(call.at, 'Such data is not supported');
    return createDictFromPairs(
      call.state,
      entries.map(([key, value]) => [key, convertValue(value)]),
      call.at,
    );
  };
  try {
    return convertValue(parse(text));
  } catch (error) {
    throw error instanceof Error ? new UndecidableError('The data cannot be parsed') : error;
  }
}
