import * as z from 'zod';
import { treePatchSchema } from '../protocol/tree-patch';
import { problemSchema, treeRefSchema, treeSchema } from '../tree/model';
import { accountModelSchema } from '../tree/rules/account-models';
import { editProtocol } from './edit-protocol';

const analysisConfigSchema = z.object({
  workspaceFolders: z.array(z.object({ path: z.string(), ignoredRules: z.array(z.string()) })),
  /** For a file outside all workspace folders. */
  ignoredRules: z.array(z.string()),
  /** Interpreters by project root. */
  interpreterPaths: z.map(z.string(), z.string()),
  models: z.array(accountModelSchema).optional(),
});
export type AnalysisConfig = z.infer<typeof analysisConfigSchema>;

const changesSchema = z.object({
  config: analysisConfigSchema.optional(),
  /** A null `text` means that the file has no unsaved text and may have changed on disk. */
  files: z.array(z.object({ file: z.string(), text: z.string().nullable() })),
  /** Results of Resolve by Running, which replace the statically analysed trees. */
  runtimeTrees: z.array(treeSchema),
});
export type AnalysisChanges = z.infer<typeof changesSchema>;

const updateSchema = z.object({
  /** Every tree, in order. */
  trees: z.array(z.object({ ref: treeRefSchema, patch: treePatchSchema })),
  /** Why a tree is missing or incomplete. */
  fileProblems: z.array(problemSchema),
});
export type AnalysisUpdate = z.infer<typeof updateSchema>;

const resolvedProgramSchema = z.object({
  ref: treeRefSchema,
  /** Set when `update` does not list the tree, such as an agent that the file only imports. */
  unlistedTree: treeSchema.optional(),
});
export type ResolvedProgram = z.infer<typeof resolvedProgramSchema>;

/** The requests that the analysis worker handles. */
export const analysisProtocol = {
  update: { params: changesSchema, result: updateSchema },
  /** The statically analysed tree, with exact offsets and without results of Resolve by Running. */
  getStaticTree: { params: treeRefSchema, result: treeSchema.optional() },
  /** Takes `FILE` or `FILE:NAME`, with an absolute path. */
  resolveProgram: { params: z.string(), result: resolvedProgramSchema },
  ...editProtocol,
};
export type AnalysisProtocol = typeof analysisProtocol;
