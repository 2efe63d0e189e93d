import { join } from 'node:path';
import { PythonParser } from '../python/syntax/parser';

let parserPromise: Promise<PythonParser> | undefined;

/** The `.wasm` files are in the bundle's directory. */
export function loadParser(): Promise<PythonParser> {
  parserPromise ??= PythonParser.load(
    join(__dirname, 'web-tree-sitter.wasm'),
    join(__dirname, 'tree-sitter-python.wasm'),
  );
  return parserPromise;
}
