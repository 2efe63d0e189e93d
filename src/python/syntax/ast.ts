import type { OffsetSpan } from '../span';

// Nodes are immutable. Only punctuation, keywords, whitespace and comments lie between two nodes.
type Node<Kind extends string, Fields = unknown> = OffsetSpan & { readonly kind: Kind } & Readonly<Fields>;

export type Name = Node<'name', { id: string }>;
type Constant = Node<'constant', { value: boolean | null }>;
type NumberLiteral = Node<'number', { value: number; isFloat: boolean }>;
/** One literal, or several side by side. Text parts are decoded, with `\n` line ends. */
type StringLiteral = Node<'string', { parts: (string | Interpolation)[] }>;
export type Interpolation = Node<
  'interpolation',
  { value: Expression; conversion: string | undefined; format: (string | Interpolation)[] }
>;
/** The span includes the brackets; a tuple may have none. */
export type Display = Node<'list' | 'tuple' | 'set', { items: Expression[] }>;
/** Without a key, it is `**value`. */
export type DictEntry = Node<'entry', { key: Expression | undefined; value: Expression }>;
export type DictDisplay = Node<'dict', { entries: DictEntry[] }>;
type Starred = Node<'starred', { value: Expression }>;
/** An expression in parentheses. */
type Group = Node<'group', { value: Expression }>;
type Attribute = Node<'attribute', { object: Expression; name: string }>;
export type Subscript = Node<'subscript', { object: Expression; index: Expression }>;
type Slice = Node<
  'slice',
  { lower: Expression | undefined; upper: Expression | undefined; step: Expression | undefined }
>;
/** `value`, `name=value`, `*value` or `**value`. A keyword starts where the argument does. */
export type Argument = Node<
  'argument',
  { name: string | undefined; unpack: '*' | '**' | undefined; value: Expression }
>;
/** The opening parenthesis is the first one after the callee; the closing one is at `end - 1`. */
export type Call = Node<'call', { callee: Expression; args: Argument[] }>;
type Unary = Node<'unary', { operator: string; operand: Expression }>;
type Binary = Node<'binary', { operator: string; left: Expression; right: Expression }>;
export type Logical = Node<'logical', { operator: 'and' | 'or'; left: Expression; right: Expression }>;
export type Comparison = Node<'comparison', { operators: string[]; operands: Expression[] }>;
type Conditional = Node<'conditional', { test: Expression; body: Expression; orElse: Expression }>;
export type Lambda = Node<'lambda', { parameters: Parameter[]; body: Expression }>;
/** `for target in value`, or `if value` when there is no target. */
export type Clause = Node<'clause', { target: Expression | undefined; value: Expression }>;
export type Comprehension = Node<
  'comprehension',
  {
    type: 'list' | 'set' | 'dict' | 'generator';
    key: Expression | undefined;
    element: Expression;
    clauses: Clause[];
  }
>;
type Walrus = Node<'walrus', { target: Name; value: Expression }>;
type Await = Node<'await', { value: Expression }>;
type Yield = Node<'yield', { value: Expression | undefined; delegates: boolean }>;
/** A literal that the evaluator does not model: bytes, complex numbers, `...`, template strings. */
type Opaque = Node<'opaque'>;

export type Expression =
  | Name
  | Constant
  | NumberLiteral
  | StringLiteral
  | Display
  | DictDisplay
  | Starred
  | Group
  | Attribute
  | Subscript
  | Slice
  | Call
  | Unary
  | Binary
  | Logical
  | Comparison
  | Conditional
  | Lambda
  | Comprehension
  | Walrus
  | Await
  | Yield
  | Opaque;

export type Parameter = Node<
  'parameter',
  {
    name: string;
    mode: 'positional' | 'either' | 'keyword' | '*' | '**';
    annotation: Expression | undefined;
    default: Expression | undefined;
  }
>;

type ExpressionStatement = Node<'expression', { value: Expression }>;
/** `a = b = value`, or `a: annotation` with or without a value. */
type Assignment = Node<
  'assignment',
  { targets: Expression[]; annotation: Expression | undefined; value: Expression | undefined }
>;
/** The operator has no `=`. */
export type AugmentedAssignment = Node<
  'augmented',
  { target: Expression; operator: string; value: Expression }
>;
/** `name` is dotted in a plain import, and `*` in a star import. */
export type ImportedName = Node<'imported', { name: string; alias: string | undefined }>;
export type Import = Node<'import', { names: ImportedName[] }>;
/** `level` counts the leading dots. */
export type ImportFrom = Node<'from', { module: string; level: number; names: ImportedName[] }>;
/** The span of a definition starts at its first decorator. */
export type FunctionDefinition = Node<
  'def',
  {
    name: Name;
    isAsync: boolean;
    isGenerator: boolean;
    decorators: Expression[];
    parameters: Parameter[];
    returns: Expression | undefined;
    body: Statement[];
  }
>;
export type ClassDefinition = Node<
  'class',
  { name: Name; decorators: Expression[]; bases: Argument[]; body: Statement[] }
>;
/** An `elif` is an `if` alone in `orElse`. */
type If = Node<'if', { test: Expression; body: Statement[]; orElse: Statement[] }>;
export type For = Node<
  'for',
  { target: Expression; iterable: Expression; body: Statement[]; orElse: Statement[] }
>;
export type While = Node<'while', { test: Expression; body: Statement[]; orElse: Statement[] }>;
export type Handler = Node<
  'handler',
  { type: Expression | undefined; target: Expression | undefined; body: Statement[] }
>;
export type Try = Node<
  'try',
  { body: Statement[]; handlers: Handler[]; orElse: Statement[]; finalBody: Statement[] }
>;
export type WithItem = Node<'context', { value: Expression; target: Expression | undefined }>;
export type With = Node<'with', { items: WithItem[]; body: Statement[] }>;
export type Pattern =
  | Node<'value-pattern', { value: Expression }>
  /** `_`, `name`, or `pattern as name`. */
  | Node<'capture-pattern', { pattern: Pattern | undefined; target: Name | undefined }>
  | Node<'or-pattern' | 'sequence-pattern', { patterns: Pattern[] }>
  /** `*name` or `*_`, in a sequence. */
  | Node<'star-pattern', { target: Name | undefined }>
  /** The last of `patterns` are those of `keywords`. */
  | Node<'class-pattern', { type: Expression; patterns: Pattern[]; keywords: string[] }>
  /** `target` is `**name`. */
  | Node<'mapping-pattern', { keys: Expression[]; patterns: Pattern[]; target: Name | undefined }>
  /** Any other pattern, with the names that it binds. */
  | Node<'opaque-pattern', { targets: Name[] }>;
export type Case = Node<'case', { pattern: Pattern; guard: Expression | undefined; body: Statement[] }>;
export type Match = Node<'match', { subject: Expression; cases: Case[] }>;
type Exit = Node<'return' | 'raise', { value: Expression | undefined }>;
type Jump = Node<'break' | 'continue' | 'pass'>;
type Declaration = Node<'global' | 'nonlocal', { names: Name[] }>;
type Delete = Node<'del', { targets: Expression[] }>;
type Assert = Node<'assert', { values: Expression[] }>;
/** A statement that failed to parse, with every identifier in it. */
export type Unreadable = Node<'unreadable', { names: Name[] }>;

export type Statement =
  | ExpressionStatement
  | Assignment
  | AugmentedAssignment
  | Import
  | ImportFrom
  | FunctionDefinition
  | ClassDefinition
  | If
  | For
  | While
  | Try
  | With
  | Match
  | Exit
  | Jump
  | Declaration
  | Delete
  | Assert
  | Unreadable;

export type SyntaxNode =
  | Expression
  | Statement
  | Interpolation
  | DictEntry
  | Argument
  | Clause
  | Parameter
  | ImportedName
  | Handler
  | WithItem
  | Case
  | Pattern;

/** Each code is also the id of the rule that reports the error. */
export type SourceErrorCode = 'syntax-error' | 'past-limit';

export interface SyntaxProblem {
  readonly code: SourceErrorCode;
  readonly span: OffsetSpan;
  readonly message: string;
}

export interface Module {
  readonly file: string;
  readonly text: string;
  readonly body: readonly Statement[];
  /** Syntax errors. The statements around an error are still parsed. */
  readonly errors: readonly SyntaxProblem[];
}
