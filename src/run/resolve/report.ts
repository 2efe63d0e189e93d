/** The output format of report_agent.py. */
import * as z from 'zod';
import { SECRET_SOURCES } from '../../trace/masking/secret-store';
import type { Scalar } from '../../tree/model';

export interface RuntimeObject {
  /** Its class; "dict" for a dict, whose entries are its keywords. */
  type: string;
  /** The name that the SDK assigns to a tool, connector, skill or subagent. */
  name: string | null;
  keywords: Record<string, RuntimeValue>;
}
export type RuntimeValue = Scalar | RuntimeValue[] | RuntimeObject;

const runtimeValueSchema: z.ZodType<RuntimeValue> = z.lazy(() =>
  z.union([z.string(), z.number(), z.boolean(), z.null(), z.array(runtimeValueSchema), objectSchema]),
);
const objectSchema: z.ZodType<RuntimeObject> = z.object({
  type: z.string(),
  name: z.string().nullable(),
  keywords: z.record(z.string(), runtimeValueSchema),
});

const resultSchema = z.union([
  z.object({
    agent: objectSchema,
    /** The files that the import read and the directories that it listed, relative to the project root. */
    inputs: z.array(z.string()),
  }),
  z.object({
    failure: z.object({
      /** The exception's class. */
      code: z.string(),
      message: z.string(),
      /** The installed release. */
      sdk: z.string().nullable(),
      /** The innermost line of the user's own code, from 1. */
      source: z.object({ file: z.string(), line: z.number() }).nullable(),
    }),
  }),
]);

export const importReportSchema = z.object({
  /** The values that the import loaded, among which are its secrets. */
  loaded: z.array(z.object({ source: z.enum(SECRET_SOURCES), variables: z.record(z.string(), z.string()) })),
  result: resultSchema,
});
