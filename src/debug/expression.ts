/**
 * Evaluates conditions, watches and new values, in Python or JSON syntax, over JSON data. Executes no user
 * code.
 */

import objectLiterals from '@jsep-plugin/object';
import jsep from 'jsep';
import type { Json } from '../common/exact-json';
import { parseJson, parseUnsafeInteger } from '../common/exact-json';
import {
  DEBUG_BINARY_OPERATORS,
  DEBUG_STRING_METHODS,
  getJsonLength,
  getJsonMember,
  isJsonTruthy,
  subtractNumbers,
} from './operations';

export type DebugVariables = Readonly<Record<string, Json>>;
export type VariablePath = (string | number)[];
type Node = jsep.Expression;

jsep.plugins.register(objectLiterals);
jsep.addBinaryOp('or', 1);
jsep.addBinaryOp('and', 2);
jsep.addBinaryOp('not in', 6);
jsep.addBinaryOp('is not', 6);
jsep.addBinaryOp('in', 6);
jsep.addBinaryOp('is', 6);
jsep.addBinaryOp('=', 0.5);
jsep.addUnaryOp('not');
jsep.addLiteral('True', true);
jsep.addLiteral('False', false);
jsep.addLiteral('None', null);

const MAX_LENGTH = 1_000_000;
const SINGLE_EXPRESSION_MESSAGE = 'Write one expression, such as args.amount > 100.';

function evaluateKey(key: Node, computed: unknown, variables: DebugVariables): string | number {
  const value = !computed && key.type === 'Identifier' ? String(key.name) : evaluateNode(key, variables);
  return typeof value === 'number' ? value : String(value);
}

function evaluateCall(
  { callee, arguments: argumentNodes }: jsep.CallExpression,
  variables: DebugVariables,
): Json {
  const [first = null] = argumentNodes.map((argument) => evaluateNode(argument, variables));
  const size = getJsonLength(first);
  if (callee.name === 'len' && size !== undefined) return size;
  if (callee.type === 'MemberExpression') {
    const { object, property, computed } = callee as jsep.MemberExpression;
    const [text, method] = [
      evaluateNode(object, variables),
      DEBUG_STRING_METHODS.get(`${evaluateKey(property, computed, variables)}`),
    ];
    if (method && typeof text === 'string') return method(text, String(first));
  }
  throw new Error(
    `Only len() and the string methods ${[...DEBUG_STRING_METHODS.keys()].join(', ')} can be called.`,
  );
}

function evaluateBinary({ operator, left, right }: jsep.BinaryExpression, variables: DebugVariables): Json {
  const isLogical = ['and', '&&', 'or', '||'].includes(operator);
  // Python's `not` binds more loosely than a comparison, and the parser's binds tightly.
  const negated = stripLeadingNot(left);
  if (negated && !isLogical)
    return !isJsonTruthy(
      evaluateBinary({ type: 'BinaryExpression', operator, left: negated, right }, variables),
    );
  const first = evaluateNode(left, variables);
  if (isLogical)
    return isJsonTruthy(first) === ['and', '&&'].includes(operator) ? evaluateNode(right, variables) : first;
  const operation = DEBUG_BINARY_OPERATORS[operator];
  if (!operation)
    throw new Error(operator === '=' ? 'Compare with ==, not =.' : `${operator} is not supported.`);
  return operation(first, evaluateNode(right, variables));
}

/** Returns `node` without its leading `not`, or undefined if it has none. */
function stripLeadingNot(node: Node): Node | undefined {
  if (node.type === 'UnaryExpression') return node.operator === 'not' ? (node.argument as Node) : undefined;
  const left =
    node.type === 'BinaryExpression' &&
    Object.hasOwn(DEBUG_BINARY_OPERATORS, `${node.operator}`) &&
    stripLeadingNot(node.left as Node);
  return left ? { ...node, left } : undefined;
}

function evaluateNode(expression: Node, variables: DebugVariables): Json {
  if (expression.type === 'ObjectExpression') {
    const properties = expression.properties as { key: Node; value: Node; computed: boolean; type: string }[];
    return Object.fromEntries(
      properties.map(({ key, value, computed }) => [
        evaluateKey(key, computed, variables),
        evaluateNode(value, variables),
      ]),
    );
  }
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case 'Literal':
      if (typeof node.value === 'number') return parseUnsafeInteger(node.raw) ?? node.value;
      // The parser supports fewer escape sequences than JSON.
      return /^".*\\u/.test(node.raw) ? (parseJson(node.raw) as Json) : (node.value as Json);
    case 'Identifier':
      if (Object.hasOwn(variables, node.name)) return getJsonMember(variables, node.name);
      throw new Error(`There is no ${node.name} here. There are: ${Object.keys(variables).join(', ')}.`);
    case 'MemberExpression':
      return getJsonMember(
        evaluateNode(node.object, variables),
        evaluateKey(node.property, node.computed, variables),
      );
    case 'ArrayExpression':
      return node.elements.map((element) => (element ? evaluateNode(element, variables) : null));
    case 'UnaryExpression': {
      const value = evaluateNode(node.argument, variables);
      if (node.operator === '-') return subtractNumbers(0, value);
      if (node.operator === 'not' || node.operator === '!') return !isJsonTruthy(value);
      throw new Error(`${node.operator} is not supported.`);
    }
    case 'BinaryExpression':
      return evaluateBinary(node, variables);
    case 'CallExpression':
      return evaluateCall(node, variables);
    default:
      throw new Error(SINGLE_EXPRESSION_MESSAGE);
  }
}

function parseExpression(text: string): Node {
  if (text.length > MAX_LENGTH) throw new Error(`An expression may have ${MAX_LENGTH} characters at most.`);
  return jsep(text);
}

export function evaluateDebugExpression(text: string, variables: DebugVariables): Json {
  return evaluateNode(parseExpression(text), variables);
}

/** Throws when the text is not one expression. */
export function checkSyntax(text: string): void {
  const node = parseExpression(text);
  if (node.type === 'Compound' || node.operator === '=') throw new Error(SINGLE_EXPRESSION_MESSAGE);
}

function getVariablePath(node: Node, variables: DebugVariables): VariablePath | undefined {
  if (node.type === 'Identifier') return [String(node.name)];
  if (node.type !== 'MemberExpression') return undefined;
  const { object, property, computed } = node as jsep.MemberExpression;
  const owner = getVariablePath(object, variables);
  return owner && [...owner, evaluateKey(property, computed, variables)];
}

/** Evaluates `text`. `path` is the variable that it names or, if `assigns`, the target of `path = value`. */
export function evaluateDebugInput(
  text: string,
  variables: DebugVariables,
): { value: Json; path?: VariablePath; assigns: boolean } {
  const node = parseExpression(text);
  if (node.operator !== '=')
    return { value: evaluateNode(node, variables), path: getVariablePath(node, variables), assigns: false };
  const { left, right } = node as jsep.BinaryExpression;
  return { value: evaluateNode(right, variables), path: getVariablePath(left, variables), assigns: true };
}
