/** The JSON-serialisable tree model. It contains only declared fields; inherit.ts resolves the others. */
import * as z from 'zod';
import { LIMIT_CODES } from '../python/limits';
import type { SourceErrorCode } from '../python/syntax/ast';
import { FIELDS, type FieldId } from './fields';

/** Offsets are UTF-16; lines and columns start at 0. */
const spanSchema = z.object({
  file: z.string(),
  start: z.number(),
  end: z.number(),
  line: z.number(),
  column: z.number(),
  endLine: z.number(),
  endColumn: z.number(),
});
export type SourceSpan = z.infer<typeof spanSchema>;

export const treeRefSchema = z.object({ file: z.string(), variable: z.string() });
export type TreeRef = z.infer<typeof treeRefSchema>;

export function isSameTreeRef(a: TreeRef, b: TreeRef): boolean {
  return a.file === b.file && a.variable === b.variable;
}

export const fieldIdSchema = z.enum(FIELDS.map((field) => field.id) as [FieldId, ...FieldId[]]);

const scalarSchema = z.union([z.string(), z.number(), z.boolean(), z.null()]);
export type Scalar = z.infer<typeof scalarSchema>;

/** Set on values and nodes that Resolve by Running supplied. */
const runtimeResolved = z.literal(true).optional();

const unknownSchema = z.object({
  kind: z.literal('unknown'),
  /** The Python expression that could not be evaluated. */
  expression: z.string(),
  /** A clause in lower case, such as "depends on the environment variable MODEL". */
  reason: z.string(),
  /** Set when the value is unknown because an analysis limit was exceeded. */
  limit: z.enum(LIMIT_CODES).optional(),
  /** Its possible values as Python source: a fallback, or the branches of a condition. */
  branches: z.array(z.string()).optional(),
});
export type UnknownFieldValue = z.infer<typeof unknownSchema>;

const itemSchema = z.object({
  /** A tool's or subagent's name, a hook's class, an MCP key, a connector or "*". The expression when unknown. */
  name: z.string(),
  /** Where it is defined. */
  span: spanSchema.optional(),
  /** Its simple settings by keyword, such as `description`, `url` or `run_as`. */
  details: z.record(z.string(), scalarSchema).optional(),
  /** Set on an unknown item, which may represent any number of items. */
  unknown: unknownSchema.optional(),
  /** The tools that a hook provides. */
  get tools() {
    return z.array(itemSchema).optional();
  },
});
export type FieldItem = z.infer<typeof itemSchema>;

export type TreeValue =
  | { kind: 'scalar'; value: Scalar; runtimeResolved?: true }
  | { kind: 'list'; items: FieldItem[]; runtimeResolved?: true }
  /**
   * A sandbox, policy, completion or class. `fields` are its keywords; `rest` represents unknown keywords.
   */
  | {
      kind: 'object';
      type: string;
      fields: Record<string, TreeValue>;
      rest?: UnknownFieldValue;
      runtimeResolved?: true;
    }
  | UnknownFieldValue;

const valueSchema: z.ZodType<TreeValue> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('scalar'), value: scalarSchema, runtimeResolved }),
  z.object({ kind: z.literal('list'), items: z.array(itemSchema), runtimeResolved }),
  z.object({
    kind: z.literal('object'),
    type: z.string(),
    fields: z.record(
      z.string(),
      z.lazy(() => valueSchema),
    ),
    rest: unknownSchema.optional(),
    runtimeResolved,
  }),
  unknownSchema,
]);

const declaredFieldSchema = z.object({
  /** `None` is kept, as a null scalar, although the SDK takes it as leaving the keyword out. */
  value: valueSchema,
  /**
   * The span of the keyword name, or of the enclosing keyword if that sets the field
   * (`builtins=Builtins.none()`).
   */
  keyword: spanSchema,
  /** The span of the argument expression. */
  span: spanSchema,
  /** Where the value was created, if outside `span`: a constant, a factory argument or a prompt file. */
  origin: spanSchema.optional(),
  /** The text of `span`, present along with `origin`. */
  expression: z.string().optional(),
  /** The enclosing keyword's value is unknown, so this field may not be declared at all. */
  uncertain: z.literal(true).optional(),
});
export type DeclaredField = z.infer<typeof declaredFieldSchema>;

const nodeSchema = z.object({
  /** Names joined by "/", empty for the root. Unique: a repeated name gets "#2", and an unknown one is "?". */
  path: z.string(),
  /** A placeholder represents unknown children, or a declaration that contains itself. */
  kind: z.enum(['agent', 'subagent', 'placeholder']),
  /** The display name: `name`, else the root's variable, else the name's expression. */
  name: z.string(),
  /** The whole `Agent(...)` or `Subagent(...)` call; for a placeholder, the expression. */
  span: spanSchema,
  /** The call of the factory function that returns this subagent, if any. */
  factoryCall: spanSchema.optional(),
  /** The explicitly passed fields by id, including name, description and instructions. */
  declaredFields: z.partialRecord(fieldIdSchema, declaredFieldSchema),
  /** Keywords that match no field of this kind of declaration. `within` is the enclosing keyword, if any. */
  otherKeywords: z
    .array(z.object({ name: z.string(), keyword: spanSchema, within: z.string().optional() }))
    .optional(),
  /** An unknown `**kwargs`, which may set any undeclared field. For a placeholder, the unknown value. */
  unknown: z.object({ value: unknownSchema, span: spanSchema }).optional(),
  runtimeResolved,
  get children() {
    return z.array(nodeSchema);
  },
});
export type TreeNode = z.infer<typeof nodeSchema>;

export const treeSchema = z.object({
  ref: treeRefSchema,
  projectRoot: z.string(),
  /** Every file that was read to build it. */
  files: z.array(z.string()),
  /** After Resolve by Running: the project's files and directories that the import read. */
  inputs: z.array(z.string()).optional(),
  /** The SDK API variant that the code uses. Undefined when the code fits both. */
  apiVariant: z.enum(['documented', 'rc11']).optional(),
  /** Without `apiVariant`: the release of the project's interpreter, which then decides the defaults. */
  installedRelease: z.enum(['documented', 'rc11']).optional(),
  entryPoint: z.boolean(),
  testFile: z.boolean(),
  /** False for an agent that only exists inside a function, which `FILE:NAME` cannot reach. */
  importable: z.boolean(),
  /**
   * True while a file has a source error. The tree is then the last valid one, and its spans may be outdated.
   */
  stale: z.boolean(),
  /** Set with `stale` when there is no earlier valid tree, so this one is extracted from the invalid code. */
  incomplete: z.literal(true).optional(),
  /** A `Subagent` that no tree uses is a tree of its own, whose root is of kind "subagent". */
  root: nodeSchema,
});
export type Tree = z.infer<typeof treeSchema>;

export function isUnattached(tree: Tree): boolean {
  return tree.root.kind !== 'agent';
}

/** A file or a tree that cannot be read or parsed. */
export interface SourceError {
  code: SourceErrorCode;
  span: SourceSpan;
  message: string;
}

export const problemSchema = z.object({
  rule: z.string(),
  severity: z.enum(['error', 'warning', 'hint']),
  message: z.string(),
  /** `message` without the suffix that names a test file. Set only when `message` has that suffix. */
  baseMessage: z.string().optional(),
  span: spanSchema,
  /** The path of the affected node. */
  path: z.string(),
  field: fieldIdSchema.optional(),
});
export type Problem = z.infer<typeof problemSchema>;
