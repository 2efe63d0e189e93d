import { formatLimitExceeded } from '../limits';
import type { Argument, Clause, Comprehension, DictEntry, Expression, Name, Parameter } from './ast';
import { MAX_NESTING, TOO_DEEP } from './raw-tree';
import { readString } from './read-string';
import { MalformedSyntax, type SourceNode } from './source-node';

const COMPREHENSIONS: Record<string, Comprehension['type']> = {
  list_comprehension: 'list',
  set_comprehension: 'set',
  dictionary_comprehension: 'dict',
  generator_expression: 'generator',
};

export function readName(node: SourceNode): Name {
  return { kind: 'name', file: node.file, start: node.start, end: node.end, id: node.text };
}

export function readOptionalExpression(node: SourceNode | undefined): Expression | undefined {
  return node && readExpression(node);
}

export function readExpression(node: SourceNode): Expression {
  const { file, start, end } = node;
  switch (node.type) {
    case 'identifier':
      return readName(node);
    case 'string':
    case 'concatenated_string':
      return readString(node, readExpression);
    case 'integer':
    case 'float':
      return readNumber(node);
    case 'true':
    case 'false':
    case 'none':
      return {
        kind: 'constant',
        file,
        start,
        end,
        value: node.type === 'none' ? null : node.type === 'true',
      };
    case 'attribute':
    case 'member_type':
      return readLeftRecursive(node, (object) => {
        return { kind: 'attribute', file, start: object.start, end, object, name: node.getChild(1).text };
      });
    case 'call':
      return readLeftRecursive(node, (callee) => {
        return {
          kind: 'call',
          file,
          start: callee.start,
          end,
          callee,
          args: readArguments(node.getChild(1)),
        };
      });
    case 'subscript':
    case 'generic_type':
      return readLeftRecursive(node, (object) => {
        const container = node.findChild('type_parameter') ?? node;
        const index = readBareTuple(container, container.getChildren().slice(container === node ? 1 : 0));
        return { kind: 'subscript', file, start: object.start, end, object, index };
      });
    case 'slice': {
      const [lower, upper, step] = node.splitChildren(':').map(([bound]) => readOptionalExpression(bound));
      return { kind: 'slice', file, start, end, lower, upper, step };
    }
    case 'list':
    case 'list_pattern':
      return { kind: 'list', file, start, end, items: node.getChildren().map(readExpression) };
    case 'set':
      return { kind: 'set', file, start, end, items: node.getChildren().map(readExpression) };
    case 'tuple':
    case 'tuple_pattern':
    case 'expression_list':
    case 'pattern_list':
    case 'parenthesized_expression': {
      const items = node.getChildren().map(readExpression);
      const value = node.getTokens().includes(',') ? undefined : items[0];
      return value ? { kind: 'group', file, start, end, value } : { kind: 'tuple', file, start, end, items };
    }
    case 'dictionary':
      return { kind: 'dict', file, start, end, entries: node.getChildren().map(readEntry) };
    case 'list_splat':
    case 'list_splat_pattern':
      return { kind: 'starred', file, start, end, value: readExpression(node.getChild(0)) };
    case 'type':
    case 'as_pattern_target':
      return node.raw.children.length > 0 ? readExpression(node.getChild(0)) : readName(node);
    case 'unary_operator':
    case 'not_operator':
      return {
        kind: 'unary',
        file,
        start,
        end,
        operator: getOperator(node),
        operand: readExpression(node.getChild(0)),
      };
    case 'binary_operator':
    case 'union_type':
      return readLeftRecursive(node, (left) => {
        const right = readExpression(node.getChild(1));
        return { kind: 'binary', file, start: left.start, end, operator: getOperator(node), left, right };
      });
    case 'boolean_operator': {
      const operator = getOperator(node) === 'and' ? 'and' : 'or';
      const left = readExpression(node.getChild(0));
      return { kind: 'logical', file, start, end, operator, left, right: readExpression(node.getChild(1)) };
    }
    case 'comparison_operator': {
      const operands = node.getChildren().map(readExpression);
      return { kind: 'comparison', file, start, end, operators: node.getTokens(), operands };
    }
    case 'conditional_expression':
      return readLeftRecursive(node, (body) => {
        const test = readExpression(node.getChild(1));
        const orElse = readExpression(node.getChild(2));
        return { kind: 'conditional', file, start: body.start, end, body, test, orElse };
      });
    case 'lambda': {
      const list = node.findChild('lambda_parameters');
      const body = readExpression(node.getChild(list ? 1 : 0));
      return { kind: 'lambda', file, start, end, parameters: list ? readParameters(list) : [], body };
    }
    case 'named_expression':
      return {
        kind: 'walrus',
        file,
        start,
        end,
        target: readName(node.getChild(0)),
        value: readExpression(node.getChild(1)),
      };
    case 'await':
      return { kind: 'await', file, start, end, value: readExpression(node.getChild(0)) };
    case 'yield': {
      node.source.hasYield = true;
      const delegates = node.getTokens().includes('from');
      return {
        kind: 'yield',
        file,
        start,
        end,
        value: readOptionalExpression(node.getChildren()[0]),
        delegates,
      };
    }
    case 'ellipsis':
    case 'splat_type':
    case 'constrained_type':
      return { kind: 'opaque', file, start, end };
    case TOO_DEEP:
      throw new MalformedSyntax(
        node,
        `This is nested ${formatLimitExceeded(MAX_NESTING, 'levels deep')}`,
        'past-limit',
      );
    default:
      return readComprehension(node);
  }
}

/** tree-sitter binds `*` and `:=` too tightly: it can read `*a.b` as `(*a).b`. */
function readLeftRecursive(node: SourceNode, build: (first: Expression) => Expression): Expression {
  const first = readExpression(node.getChild(0));
  if (first.kind !== 'starred' && first.kind !== 'walrus') return build(first);
  return { ...first, end: node.end, value: build(first.value) };
}

function getOperator(node: SourceNode): string {
  return node.getTokens()[0] ?? '';
}

/** Reads `parts` as an unparenthesized tuple if `parent` contains a comma, otherwise as one expression. */
export function readBareTuple(parent: SourceNode, parts: SourceNode[]): Expression {
  const items = parts.map(readExpression);
  const first = items[0];
  if (!first) throw new MalformedSyntax(parent);
  if (!parent.getTokens().includes(',')) return first;
  return { kind: 'tuple', file: parent.file, start: first.start, end: items.at(-1)?.end ?? first.end, items };
}

function readNumber(node: SourceNode): Expression {
  const { file, start, end } = node;
  const value = Number(node.text.replaceAll('_', ''));
  const isFloat = node.type === 'float';
  const isExact = isFloat ? Number.isFinite(value) : Number.isSafeInteger(value);
  return isExact
    ? { kind: 'number', file, start, end, value, isFloat }
    : { kind: 'opaque', file, start, end };
}

function readEntry(node: SourceNode): DictEntry {
  const { file, start, end } = node;
  const key = node.type === 'pair' ? readExpression(node.getChild(0)) : undefined;
  return { kind: 'entry', file, start, end, key, value: readExpression(node.getChild(key ? 1 : 0)) };
}

function readComprehension(node: SourceNode): Comprehension {
  const { file, start, end } = node;
  const type = COMPREHENSIONS[node.type];
  if (!type) throw new MalformedSyntax(node);
  const head = node.getChild(0);
  const { key, value } = type === 'dict' ? readEntry(head) : { key: undefined, value: readExpression(head) };
  const clauses = node.getChildren().slice(1).map(readClause);
  return { kind: 'comprehension', file, start, end, type, key, element: value, clauses };
}

function readClause(node: SourceNode): Clause {
  const { file, start, end } = node;
  if (node.getTokens().includes(','))
    throw new MalformedSyntax(node, 'This generator needs its own parentheses');
  const target = node.type === 'for_in_clause' ? readExpression(node.getChild(0)) : undefined;
  return { kind: 'clause', file, start, end, target, value: readExpression(node.getChild(target ? 1 : 0)) };
}

export function readArguments(list: SourceNode): Argument[] {
  const keywords = new Set<string>();
  return (list.type === 'argument_list' ? list.getChildren() : [list]).map((node) => {
    const argument = readArgument(node);
    const { name, unpack } = argument;
    if (name !== undefined && keywords.has(name))
      throw new MalformedSyntax(node, `The keyword ${name} is repeated`);
    if (name === undefined && !unpack && keywords.size > 0) {
      throw new MalformedSyntax(node, 'A positional argument follows a keyword argument');
    }
    if (name !== undefined) keywords.add(name);
    return argument;
  });
}

function readArgument(node: SourceNode): Argument {
  const { file, start, end } = node;
  const name = node.type === 'keyword_argument' ? node.getChild(0).text : undefined;
  const isMapping = node.type === 'dictionary_splat';
  const value = readExpression(name !== undefined ? node.getChild(1) : isMapping ? node.getChild(0) : node);
  if (value.kind === 'starred')
    return { kind: 'argument', file, start, end, name, unpack: '*', value: value.value };
  return { kind: 'argument', file, start, end, name, unpack: isMapping ? '**' : undefined, value };
}

export function readParameters(list: SourceNode): Parameter[] {
  const nodes = list.getChildren();
  let mode: Parameter['mode'] = list.findChild('positional_separator') ? 'positional' : 'either';
  const parameters: Parameter[] = [];
  for (const node of nodes) {
    if (node.type.endsWith('_separator')) {
      mode = node.type === 'keyword_separator' ? 'keyword' : 'either';
      continue;
    }
    const head = node.type.endsWith('_parameter') ? node.getChild(0) : node;
    const stars = head.type === 'list_splat_pattern' ? '*' : head.type === 'dictionary_splat_pattern' && '**';
    parameters.push({
      kind: 'parameter',
      file: node.file,
      start: node.start,
      end: node.end,
      name: (stars ? head.getChild(0) : head).text,
      mode: stars || mode,
      annotation: readOptionalExpression(node.findChild('type')),
      default: node.type.endsWith('default_parameter')
        ? readOptionalExpression(node.getChildren().at(-1))
        : undefined,
    });
    if (stars) mode = 'keyword';
  }
  return parameters;
}
