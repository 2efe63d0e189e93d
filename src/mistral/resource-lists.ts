/** The resources of an account, in their cached form. */
import * as z from 'zod';
import { accountModelSchema } from '../tree/rules/account-models';

export const resourceListsSchema = z.object({
  model: z.array(accountModelSchema),
  connector: z.array(z.object({ name: z.string(), description: z.string() })),
  skill: z.array(
    z.object({ id: z.uuid(), name: z.string(), description: z.string(), version: z.int().optional() }),
  ),
});
export type ResourceLists = z.infer<typeof resourceListsSchema>;
export type AccountResourceKind = keyof ResourceLists;
