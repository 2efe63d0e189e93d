import { Edit, Language, Parser, type Point, type Tree } from 'web-tree-sitter';
import { getCommonPrefixLength } from '../../common/common-prefix';
import { FileSizeError, formatLimitExceeded } from '../limits';
import type { Module } from './ast';
import { copyTree, type RawNode, type TextChange } from './raw-tree';
import { readBlock } from './read-statement';
import { blankLongComments, recoverSyntax } from './recover-syntax';
import { type ParseContext, SourceNode } from './source-node';
import { STRING_TOKEN } from './string-token';

interface ParseResult {
  readonly text: string;
  readonly tree: Tree;
  readonly root: RawNode;
}

/** tree-sitter trees are large and only speed up the next incremental parse, so few are cached. */
const MAX_CACHED_TREES = 16;

/** A few million tokens exhaust WebAssembly memory, from which tree-sitter cannot recover. */
const MAX_TOKENS = 1_500_000;

export class PythonParser {
  /** Two versions of each file, so that trying an edit does not evict the text in the editor. */
  private readonly modules = new Map<string, Module[]>();
  private readonly treeCache = new Map<string, ParseResult>();

  private constructor(private readonly parser: Parser) {}

  /** Takes the paths of `web-tree-sitter.wasm` and `tree-sitter-python.wasm`. */
  static async load(runtime: string, grammar: string): Promise<PythonParser> {
    await Parser.init({ locateFile: () => runtime });
    return new PythonParser(new Parser().setLanguage(await Language.load(grammar)));
  }

  parse(file: string, text: string): Module {
    const versions = this.modules.get(file) ?? [];
    const module = versions.find((version) => version.text === text) ?? this.buildModule(file, text);
    this.modules.set(file, [module, ...versions.filter((version) => version !== module).slice(0, 1)]);
    return module;
  }

  evictFile(file: string): void {
    this.modules.delete(file);
    this.deleteTree(file);
  }

  private buildModule(file: string, text: string): Module {
    if (hasTooManyTokens(text))
      throw new FileSizeError(`${file} has ${formatLimitExceeded(MAX_TOKENS, 'tokens')}`);
    // Python takes a lone carriage return for a line end, and tree-sitter does not.
    const lines = text.replace(/\r(?!\n)/g, '\n');
    const source: ParseContext = { file, text: lines, errors: [], unclosed: new Map(), hasYield: false };
    const code = blankLongComments(lines);
    let root = this.parseIncrementally(file, code, 'abort');
    if (!root) {
      const recovered = recoverSyntax(code);
      for (const statement of recovered.unclosed) source.unclosed.set(statement.start, statement);
      root = this.parseIncrementally(file, recovered.text, 'recover');
    }
    if (!root) throw new Error(`${file} could not be parsed`);
    const body = readBlock(new SourceNode(root, 0, source));
    return { file, text, body, errors: source.errors.sort((a, b) => a.span.start - b.span.start) };
  }

  private parseIncrementally(file: string, text: string, onError: 'abort' | 'recover'): RawNode | undefined {
    const before = this.treeCache.get(file);
    const previous = before && { root: before.root, change: computeChange(before.text, text) };
    const edited = before?.tree.copy();
    if (before && previous) edited?.edit(createTreeEdit(before.text, text, previous.change));
    const abortsOnError = onError === 'abort';
    const tree = this.parser.parse(text, edited, {
      progressCallback: ({ hasError }) => abortsOnError && hasError,
    });
    edited?.delete();
    if (!tree || (abortsOnError && tree.rootNode.hasError)) {
      tree?.delete();
      this.parser.reset();
      return undefined;
    }
    const root = copyTree(tree, text, previous);
    this.deleteTree(file);
    this.treeCache.set(file, { text, tree, root });
    const [oldest] = this.treeCache.keys();
    if (oldest !== undefined && this.treeCache.size > MAX_CACHED_TREES) this.deleteTree(oldest);
    return root;
  }

  private deleteTree(file: string): void {
    this.treeCache.get(file)?.tree.delete();
    this.treeCache.delete(file);
  }
}

function hasTooManyTokens(text: string): boolean {
  if (text.length <= MAX_TOKENS) return false;
  const token = new RegExp(`${STRING_TOKEN}|#.*|[\\w\\x80-\\uffff]+|\\S`, 'g');
  let count = 0;
  while (count <= MAX_TOKENS && token.test(text)) count++;
  return count > MAX_TOKENS;
}

function computeChange(before: string, after: string): TextChange {
  const start = getCommonPrefixLength(before, after);
  let oldEnd = before.length;
  let newEnd = after.length;
  while (Math.min(oldEnd, newEnd) > start && before.charCodeAt(oldEnd - 1) === after.charCodeAt(newEnd - 1)) {
    oldEnd--;
    newEnd--;
  }
  return { start, oldEnd, newEnd };
}

function createTreeEdit(before: string, after: string, { start, oldEnd, newEnd }: TextChange): Edit {
  const startPosition = advancePoint(before, 0, { row: 0, column: 0 }, start);
  return new Edit({
    startIndex: start,
    oldEndIndex: oldEnd,
    newEndIndex: newEnd,
    startPosition,
    oldEndPosition: advancePoint(before, start, startPosition, oldEnd),
    newEndPosition: advancePoint(after, start, startPosition, newEnd),
  });
}

function advancePoint(text: string, from: number, point: Point, to: number): Point {
  let { row } = point;
  let lineStart = from - point.column;
  for (let end = text.indexOf('\n', from); end !== -1 && end < to; end = text.indexOf('\n', end + 1)) {
    row++;
    lineStart = end + 1;
  }
  return { row, column: to - lineStart };
}
