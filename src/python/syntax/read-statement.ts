import type {
  Argument,
  Case,
  Expression,
  Handler,
  ImportedName,
  Name,
  SourceErrorCode,
  Statement,
  WithItem,
} from './ast';
import {
  readArguments,
  readBareTuple,
  readExpression,
  readName,
  readOptionalExpression,
  readParameters,
} from './read-expression';
import { readPatterns } from './read-pattern';
import type { UnclosedStatement } from './recover-syntax';
import { MalformedSyntax, type ParseContext, type SourceNode } from './source-node';

export function readBlock(block: SourceNode): Statement[] {
  const nodes = block.getChildren();
  const { errors, text, unclosed } = block.source;
  const reportError = (
    { file, start, end }: SourceNode,
    message: string,
    code: SourceErrorCode = 'syntax-error',
  ) => errors.push({ code, span: { file, start, end }, message });
  if (block.type === 'block' && nodes.length === 0) reportError(block, 'An indented block is missing');
  else if (block.raw.error && !nodes.some((node) => node.raw.error))
    reportError(block, new MalformedSyntax(block).message);

  let indentation = block.type === 'module' ? '' : undefined;
  return nodes.map((node) => {
    const unclosedStatement = unclosed.get(node.start);
    if (unclosedStatement) return readUnclosedStatement(block.source, unclosedStatement);
    try {
      if (node.raw.error === 'here') throw new MalformedSyntax(findInnermostError(node));
      const lineIndentation = getIndentation(text, node.start);
      indentation ??= lineIndentation;
      if (lineIndentation !== undefined && lineIndentation !== indentation)
        throw new MalformedSyntax(node, 'The indentation does not match');
      return readStatement(node, node);
    } catch (error) {
      if (!(error instanceof MalformedSyntax)) throw error;
      reportError(error.node, error.message, error.code);
      const names = node.findDescendants((part) => part.type === 'identifier').map(readName);
      return { kind: 'unreadable', file: node.file, start: node.start, end: node.end, names };
    }
  });
}

function readUnclosedStatement(
  { file, text, errors }: ParseContext,
  { start, end, bracket }: UnclosedStatement,
): Statement {
  const message = `This ${text[bracket]} is never closed`;
  errors.push({ code: 'syntax-error', span: { file, start: bracket, end: bracket + 1 }, message });
  const words = text.slice(start, end).matchAll(/[\p{ID_Start}_]\p{ID_Continue}*/gu);
  const names = Array.from(words, ({ 0: id, index }): Name => {
    return { kind: 'name', file, start: start + index, end: start + index + id.length, id };
  });
  return { kind: 'unreadable', file, start, end, names };
}

/** Undefined when something else comes first on the line. */
function getIndentation(text: string, offset: number): string | undefined {
  let start = offset;
  while (text[start - 1] === ' ' || text[start - 1] === '\t') start--;
  return start === 0 || text[start - 1] === '\n' ? text.slice(start, offset) : undefined;
}

function findInnermostError(node: SourceNode): SourceNode {
  const inner = node.getChildren().find((part) => part.raw.error === 'here');
  return inner ? findInnermostError(inner) : node;
}

const readBody = (node: SourceNode | undefined) => (node ? readBlock(node.requireChild('block')) : []);
const getChildrenOfType = (node: SourceNode, type: string) =>
  node.getChildren().filter((part) => part.type === type);

/** `decoratedNode` is `node` including its decorators. */
function readStatement(node: SourceNode, decoratedNode: SourceNode): Statement {
  const { file, start, end } = decoratedNode;
  const readElseBlock = () => readBody(node.findChild('else_clause'));
  const readDecorators = () =>
    getChildrenOfType(decoratedNode, 'decorator').map((part) => readExpression(part.getChild(0)));
  switch (node.type) {
    case 'expression_statement':
      return readSimpleStatement(node);
    case 'import_statement':
      return { kind: 'import', file, start, end, names: node.getChildren().map(readImportedName) };
    case 'future_import_statement':
      return {
        kind: 'from',
        file,
        start,
        end,
        module: '__future__',
        level: 0,
        names: node.getChildren().map(readImportedName),
      };
    case 'import_from_statement': {
      const modulePath = readDottedName(node.getChild(0));
      const module = modulePath.replace(/^\.+/, '');
      const names = node.getChildren().slice(1).map(readImportedName);
      return { kind: 'from', file, start, end, module, level: modulePath.length - module.length, names };
    }
    case 'decorated_definition':
      return readStatement(
        node.findChild('function_definition') ?? node.requireChild('class_definition'),
        node,
      );
    case 'function_definition': {
      const { source } = node;
      const outerYields = source.hasYield;
      source.hasYield = false;
      const body = readBody(node);
      const isGenerator = source.hasYield;
      source.hasYield = outerYields;
      return {
        kind: 'def',
        file,
        start,
        end,
        name: readName(node.getChild(0)),
        isAsync: node.getTokens().includes('async'),
        isGenerator,
        decorators: readDecorators(),
        parameters: readParameters(node.requireChild('parameters')),
        returns: readOptionalExpression(node.findChild('type')),
        body,
      };
    }
    case 'class_definition': {
      const list = node.findChild('argument_list');
      const bases = list ? readArguments(list) : [];
      const name = readName(node.getChild(0));
      return {
        kind: 'class',
        file,
        start,
        end,
        name,
        decorators: readDecorators(),
        bases,
        body: readBody(node),
      };
    }
    case 'if_statement': {
      const rest = getChildrenOfType(node, 'elif_clause').reduceRight<Statement[]>((after, clause) => {
        const test = readExpression(clause.getChild(0));
        return [{ kind: 'if', file, start: clause.start, end, test, body: readBody(clause), orElse: after }];
      }, readElseBlock());
      return {
        kind: 'if',
        file,
        start,
        end,
        test: readExpression(node.getChild(0)),
        body: readBody(node),
        orElse: rest,
      };
    }
    case 'for_statement': {
      const target = readExpression(node.getChild(0));
      const iterable = readExpression(node.getChild(1));
      return {
        kind: 'for',
        file,
        start,
        end,
        target,
        iterable,
        body: readBody(node),
        orElse: readElseBlock(),
      };
    }
    case 'while_statement': {
      const test = readExpression(node.getChild(0));
      return { kind: 'while', file, start, end, test, body: readBody(node), orElse: readElseBlock() };
    }
    case 'try_statement': {
      const body = readBody(node);
      const handlers = getChildrenOfType(node, 'except_clause').map(readHandler);
      const finalBody = readBody(node.findChild('finally_clause'));
      return { kind: 'try', file, start, end, body, handlers, orElse: readElseBlock(), finalBody };
    }
    case 'with_statement': {
      const items = node.requireChild('with_clause').getChildren().map(readWithItem);
      return { kind: 'with', file, start, end, items, body: readBody(node) };
    }
    case 'match_statement': {
      const subject = readBareTuple(node, node.getChildren().slice(0, -1));
      return {
        kind: 'match',
        file,
        start,
        end,
        subject,
        cases: node.requireChild('block').getChildren().map(readCase),
      };
    }
    case 'return_statement':
      return { kind: 'return', file, start, end, value: readOptionalExpression(node.getChildren()[0]) };
    case 'raise_statement':
      return { kind: 'raise', file, start, end, value: readOptionalExpression(node.getChildren()[0]) };
    case 'break_statement':
      return { kind: 'break', file, start, end };
    case 'continue_statement':
      return { kind: 'continue', file, start, end };
    case 'type_alias_statement':
      return readTypeAlias(node);
    case 'pass_statement':
      return { kind: 'pass', file, start, end };
    case 'global_statement':
      return { kind: 'global', file, start, end, names: node.getChildren().map(readName) };
    case 'nonlocal_statement':
      return { kind: 'nonlocal', file, start, end, names: node.getChildren().map(readName) };
    case 'delete_statement': {
      const targets = (node.findChild('expression_list') ?? node).getChildren().map(readExpression);
      return { kind: 'del', file, start, end, targets };
    }
    case 'assert_statement':
      return { kind: 'assert', file, start, end, values: node.getChildren().map(readExpression) };
    default:
      throw new MalformedSyntax(node);
  }
}

function readSimpleStatement(node: SourceNode): Statement {
  const { file, start, end } = node;
  let inner: SourceNode | undefined = node.getChild(0);
  if (inner.type === 'augmented_assignment') {
    const operator = inner.getTokens()[0]?.slice(0, -1) ?? '';
    const target = readExpression(inner.getChild(0));
    return {
      kind: 'augmented',
      file,
      start,
      end,
      target,
      operator,
      value: readExpression(inner.getChild(1)),
    };
  }
  if (inner.type !== 'assignment') {
    return { kind: 'expression', file, start, end, value: readBareTuple(node, node.getChildren()) };
  }
  const annotation = readOptionalExpression(inner.findChild('type'));
  const targets: Expression[] = [];
  while (inner?.type === 'assignment') {
    targets.push(readExpression(inner.getChild(0)));
    inner = inner.getChildren()[inner.findChild('type') ? 2 : 1];
  }
  return { kind: 'assignment', file, start, end, targets, annotation, value: readOptionalExpression(inner) };
}

/** tree-sitter also takes `type(self).count = 1` for an alias. */
function readTypeAlias(node: SourceNode): Statement {
  const { file, start, end } = node;
  const left = readExpression(node.getChild(0));
  const name = left.kind === 'subscript' ? left.object : left;
  const value: Expression = { kind: 'opaque', file, start, end };
  if (name.kind === 'name')
    return { kind: 'assignment', file, start, end, targets: [name], annotation: undefined, value };
  if (left.kind !== 'attribute' || left.object.kind !== 'group') return { kind: 'pass', file, start, end };
  const { object } = left;
  const callee: Name = { kind: 'name', file, start, end: start + 'type'.length, id: 'type' };
  const args: Argument[] = [{ ...object, kind: 'argument', name: undefined, unpack: undefined }];
  const target: Expression = {
    ...left,
    start,
    object: { kind: 'call', file, start, end: object.end, callee, args },
  };
  return {
    kind: 'assignment',
    file,
    start,
    end,
    targets: [target],
    annotation: undefined,
    value: readExpression(node.getChild(1)),
  };
}

function readDottedName(node: SourceNode): string {
  return node.text.replace(/[\s\\]/g, '');
}

function readImportedName(node: SourceNode): ImportedName {
  const { file, start, end } = node;
  const alias = node.type === 'aliased_import' ? node.getChild(1).text : undefined;
  return { kind: 'imported', file, start, end, name: readDottedName(alias ? node.getChild(0) : node), alias };
}

/** `value` or `value as target`. */
function readAliasedExpression(node: SourceNode): { value: Expression; target: Expression | undefined } {
  const inner = node.type === 'parenthesized_expression' ? (node.findChild('as_pattern') ?? node) : node;
  if (inner.type !== 'as_pattern') return { value: readExpression(inner), target: undefined };
  return { value: readExpression(inner.getChild(0)), target: readExpression(inner.getChild(1)) };
}

function readWithItem(node: SourceNode): WithItem {
  return {
    kind: 'context',
    file: node.file,
    start: node.start,
    end: node.end,
    ...readAliasedExpression(node.getChild(0)),
  };
}

function readHandler(node: SourceNode): Handler {
  const { file, start, end } = node;
  const types = node.getChildren().slice(0, -1);
  const aliased = types.length === 1 ? readAliasedExpression(node.getChild(0)) : undefined;
  const type = types.length > 1 ? readBareTuple(node, types) : aliased?.value;
  return { kind: 'handler', file, start, end, type, target: aliased?.target, body: readBody(node) };
}

function readCase(node: SourceNode): Case {
  const { file, start, end } = node;
  if (node.raw.error === 'here') throw new MalformedSyntax(findInnermostError(node));
  const pattern = readPatterns(node, getChildrenOfType(node, 'case_pattern'));
  const guard = readOptionalExpression(node.findChild('if_clause')?.getChild(0));
  return { kind: 'case', file, start, end, pattern, guard, body: readBody(node) };
}
