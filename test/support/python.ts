import { resolve } from 'node:path';
import type { Files } from '../../src/python/files';
import { PythonParser } from '../../src/python/syntax/parser';

let parser: Promise<PythonParser> | undefined;

export function loadTestParser() {
  parser ??= PythonParser.load(
    resolve('node_modules/web-tree-sitter/web-tree-sitter.wasm'),
    resolve('node_modules/tree-sitter-python/tree-sitter-python.wasm'),
  );
  return parser;
}

export function createMemoryFiles(texts: Record<string, string>): Files {
  return { read: (path) => texts[path] };
}
