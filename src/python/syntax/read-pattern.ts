import type { Expression, Name, Pattern } from './ast';
import { readExpression, readName } from './read-expression';
import type { SourceNode } from './source-node';

/** The patterns of a `case`, or of a bracketed sequence. */
export function readPatterns(parent: SourceNode, nodes: SourceNode[]): Pattern {
  const { file, start, end } = parent;
  const patterns = nodes.map(readPattern);
  const isSequence = parent.type === 'list_pattern' || parent.getTokens().includes(',');
  return (!isSequence && patterns[0]) || { kind: 'sequence-pattern', file, start, end, patterns };
}

function readPattern(node: SourceNode): Pattern {
  const { file, start, end } = node;
  const tokens = node.getTokens();
  const createOpaquePattern = (): Pattern => ({
    kind: 'opaque-pattern',
    file,
    start,
    end,
    targets: findCaptureNames(node),
  });
  switch (node.type) {
    case 'case_pattern':
    case 'union_pattern':
      if (tokens.includes('_')) {
        return { kind: 'capture-pattern', file, start, end, pattern: undefined, target: undefined };
      }
      return readAlternatives(node);
    case 'splat_pattern':
      return { kind: 'star-pattern', file, start, end, target: findCaptureNames(node)[0] };
    case 'class_pattern':
      return readClassPattern(node);
    case 'dict_pattern': {
      if (tokens.includes('-')) return createOpaquePattern();
      const keys = node.getChildren().filter(({ type }) => !type.endsWith('_pattern'));
      const patterns = node
        .getChildren()
        .filter(({ type }) => type === 'case_pattern')
        .map(readPattern);
      const rest = node.findChild('splat_pattern');
      return {
        kind: 'mapping-pattern',
        file,
        start,
        end,
        keys: keys.map(readValue),
        patterns,
        target: rest && findCaptureNames(rest)[0],
      };
    }
    case 'as_pattern': {
      const pattern = readPattern(node.getChild(0));
      return { kind: 'capture-pattern', file, start, end, pattern, target: readName(node.getChild(1)) };
    }
    case 'list_pattern':
    case 'tuple_pattern':
      return readPatterns(node, node.getChildren());
    default:
      if (node.type.endsWith('_pattern')) return createOpaquePattern();
      if (node.type === 'dotted_name' && node.getChildren().length === 1)
        return { kind: 'capture-pattern', file, start, end, pattern: undefined, target: readName(node) };
      return { kind: 'value-pattern', file, start, end, value: readValue(node) };
  }
}

/** Reads the children from `startIndex` onwards as alternatives. */
function readAlternatives(node: SourceNode, startIndex = 0): Pattern {
  const { file, start, end } = node;
  const patterns = node.getChildren().slice(startIndex).map(readPattern);
  const [firstPattern] = patterns;
  if (!firstPattern)
    return { kind: 'capture-pattern', file, start, end, pattern: undefined, target: undefined };
  return patterns.length === 1 ? firstPattern : { kind: 'or-pattern', file, start, end, patterns };
}

function readClassPattern(node: SourceNode): Pattern {
  const { file, start, end } = node;
  const keywords: string[] = [];
  const patterns = node
    .getChildren()
    .slice(1)
    .map((part) => {
      const keyword = part.findChild('keyword_pattern');
      if (keyword) keywords.push(keyword.getChild(0).text);
      return keyword ? readAlternatives(keyword, 1) : readPattern(part);
    });
  return { kind: 'class-pattern', file, start, end, type: readValue(node.getChild(0)), patterns, keywords };
}

function readValue(node: SourceNode): Expression {
  const { file, start, source } = node;
  if (node.type === 'dotted_name') {
    return node
      .getChildren()
      .slice(1)
      .reduce<Expression>(
        (object, name) => ({ kind: 'attribute', file, start, end: name.end, object, name: name.text }),
        readName(node.getChild(0)),
      );
  }
  const value = readExpression(node);
  // tree-sitter excludes the sign from a number node.
  const isNegative = /-\s*$/.test(source.text.slice(Math.max(start - 4, 0), start));
  return value.kind === 'number' && isNegative ? { ...value, value: -value.value } : value;
}

function findCaptureNames(node: SourceNode): Name[] {
  if (node.type === 'identifier') return [readName(node)];
  const parts = node.getChildren();
  if (node.type === 'dotted_name' && parts.length > 1) return [];
  const startsWithLabel = node.type === 'class_pattern' || node.type === 'keyword_pattern';
  return parts.slice(startsWithLabel ? 1 : 0).flatMap(findCaptureNames);
}
