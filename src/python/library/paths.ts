import { importAbsolute } from '../evaluate/imports';
import type { InterpreterState } from '../evaluate/interpreter-state';
import { requireConcrete } from '../evaluate/try-operation';
import { makeSequenceFromValues, makeString, UndecidableError } from '../evaluate/value-factories';
import { getBasename, getDirname, joinPath, PATH_ANCHOR, resolvePath, splitPath } from '../files';
import type { SyntaxNode } from '../syntax/ast';
import type { PathValue, Value } from '../values';
import { checkFileExists, openFile, readTextFile } from './data-files';
import { type Builtin, getOwnProperty, type Invocation } from './invocation';
import { bindMethod } from './methods';

export const PATHS: Record<string, Builtin> = {
  'pathlib.Path': (call) => joinPathValues(call.state, call.getPositionals(), call.at),
  'pathlib.PurePath': (call) => joinPathValues(call.state, call.getPositionals(), call.at),
  'pathlib.Path.cwd': (call) => makePath(call.state.options.root, call.at),
  'os.getcwd': (call) => call.makeString(call.state.options.root),
  'os.fspath': (call) => call.makeString(getPathArgument(call)),
  'os.path.join': (call) =>
    call.makeString(
      call
        .getPositionals()
        .map((part) => requirePathString(call.state, part))
        .reduce(appendPath, ''),
    ),
  'os.path.dirname': (call) =>
    call.makeString(getPathArgument(call).includes('/') ? getDirname(getPathArgument(call)) : ''),
  'os.path.basename': (call) => call.makeString(getBasename(getPathArgument(call))),
  'os.path.splitext': (call) => {
    const path = getPathArgument(call);
    const suffix = /(?<=[^/.]\.*)\.[^./]*$/.exec(path)?.[0] ?? '';
    return call.makeSequenceFromValues('tuple', [
      call.makeString(path.slice(0, path.length - suffix.length)),
      call.makeString(suffix),
    ]);
  },
  'os.path.abspath': (call) => call.makeString(resolveProjectPath(call.state, getPathArgument(call))),
  'os.path.realpath': (call) => call.makeString(resolveProjectPath(call.state, getPathArgument(call))),
  'os.path.exists': (call) => checkFileExists(call, getPathArgument(call)),
  'os.path.isfile': (call) => checkFileExists(call, getPathArgument(call)),
  'os.path.normpath': (call) => {
    if (!PATH_ANCHOR.test(getPathArgument(call))) throw new UndecidableError();
    return call.makeString(resolveProjectPath(call.state, getPathArgument(call)));
  },
  'sys.path.append': (call) => addImportRoot(call, 0, call.state.importRoots.length),
  'sys.path.insert': (call) => addImportRoot(call, 1, 0),
  'os.listdir': throwDirectoryListing,
  'os.scandir': throwDirectoryListing,
  'os.walk': throwDirectoryListing,
  'glob.glob': throwDirectoryListing,
  'importlib.resources.files': (call) => {
    const input = requireConcrete(call.state, call.getArgument(0));
    const module = input.kind === 'str' ? importAbsolute(call.state, input.value, call.at) : input;
    if (module.kind !== 'module') throw new UndecidableError(module);
    return makePath(getDirname(module.scope.file), call.at);
  },
};

const PATH_METHODS: Record<string, (call: Invocation, path: string) => Value> = {
  resolve: (call, path) => makePath(resolveProjectPath(call.state, path), call.at),
  absolute: (call, path) => makePath(appendPath(call.state.options.root, path), call.at),
  as_posix: (call, path) => call.makeString(path),
  joinpath: (call, path) =>
    joinPathValues(call.state, [call.makeString(path), ...call.getPositionals()], call.at),
  with_name: (call, path) => makePath(appendPath(getParentPath(path), call.getString(0)), call.at),
  with_suffix: (call, path) =>
    makePath(path.slice(0, path.length - getPathSuffix(path).length) + call.getString(0), call.at),
  read_text: (call, path) => readTextFile(call, path, call.getOptionalString(0, 'encoding')),
  open: (call, path) => openFile(call, path, 0),
  exists: checkFileExists,
  is_file: checkFileExists,
  glob: throwDirectoryListing,
  rglob: throwDirectoryListing,
  iterdir: throwDirectoryListing,
};

export function getPathAttribute(
  state: InterpreterState,
  self: PathValue,
  name: string,
  at: SyntaxNode,
): Value | undefined {
  const path = self.value;
  const fileName = path === '.' ? '' : getBasename(path);
  switch (name) {
    case 'parent':
      return makePath(getParentPath(path), at);
    case 'parents': {
      const parents: Value[] = [];
      for (let inner = path; getParentPath(inner) !== inner; inner = getParentPath(inner))
        parents.push(makePath(getParentPath(inner), at));
      return { ...makeSequenceFromValues(state, 'tuple', parents, at), isView: true };
    }
    case 'name':
      return makeString(fileName, at);
    case 'stem':
      return makeString(fileName.slice(0, fileName.length - getPathSuffix(path).length), at);
    case 'suffix':
      return makeString(getPathSuffix(path), at);
    default: {
      const method = getOwnProperty(PATH_METHODS, name);
      return method
        ? bindMethod(state, self, at, (call) => method(call, path))
        : state.createUnknown(at, `Path.${name} is not supported`);
    }
  }
}

/** Throws if a part is not a known string or path. */
export function joinPathValues(state: InterpreterState, parts: readonly Value[], at: SyntaxNode): PathValue {
  return makePath(parts.map((part) => requirePathString(state, part)).reduce(appendPath, ''), at);
}

export function getPathArgument(call: Invocation): string {
  return requirePathString(call.state, call.getArgument(0, 'file'));
}

/** Resolves `path` against the project root, which is the working directory of a run. */
export function resolveProjectPath(state: InterpreterState, path: string): string {
  return resolvePath(state.options.root, path);
}

function requirePathString(state: InterpreterState, input: Value): string {
  const value = requireConcrete(state, input);
  if (value.kind !== 'str' && value.kind !== 'path') throw new UndecidableError('Python needs a path here');
  // Only Windows, where the root has a drive, takes a backslash for a separator.
  return state.options.root.startsWith('/') ? value.value : value.value.replaceAll('\\', '/');
}

function makePath(text: string, origin: SyntaxNode): PathValue {
  const anchor = PATH_ANCHOR.exec(text)?.[0] ?? '';
  return { kind: 'path', origin, value: anchor + splitPath(text.slice(anchor.length)).join('/') || '.' };
}

function appendPath(directory: string, path: string): string {
  return PATH_ANCHOR.test(path) || directory === '' ? path : joinPath(directory, path);
}

function getParentPath(path: string): string {
  return path.includes('/') ? getDirname(path) : '.';
}

function getPathSuffix(path: string): string {
  return /(?<=[^/])\.[^./]+$/.exec(path)?.[0] ?? '';
}

function addImportRoot(call: Invocation, argument: number, position: number): Value {
  call.state.importRoots.splice(
    position,
    0,
    resolveProjectPath(call.state, requirePathString(call.state, call.getArgument(argument))),
  );
  return call.makeNone();
}

function throwDirectoryListing(): Value {
  throw new UndecidableError('It depends on which files are on disk');
}
