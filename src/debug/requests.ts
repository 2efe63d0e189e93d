/** Argument schemas of the supported Debug Adapter Protocol requests. */
import * as z from 'zod';
import { launchConfigSchema } from './launch-config';

const noArguments = z.unknown();
const conditions = z
  .object({ condition: z.string(), hitCondition: z.string(), logMessage: z.string() })
  .partial();
const threadArguments = z.object({ threadId: z.number() });

export const DAP_REQUEST_SCHEMAS = {
  initialize: z.object({
    linesStartAt1: z.boolean().default(true),
    columnsStartAt1: z.boolean().default(true),
  }),
  launch: launchConfigSchema,
  setBreakpoints: z.object({
    source: z.object({ path: z.string() }),
    breakpoints: z.array(conditions.extend({ line: z.number() })).default([]),
  }),
  setFunctionBreakpoints: z.object({ breakpoints: z.array(conditions.extend({ name: z.string() })) }),
  setExceptionBreakpoints: z.object({
    filters: z.array(z.string()),
    filterOptions: z.array(conditions.extend({ filterId: z.string() })).default([]),
  }),
  configurationDone: noArguments,
  threads: noArguments,
  stackTrace: threadArguments.extend({ startFrame: z.number().default(0), levels: z.number().optional() }),
  scopes: z.object({ frameId: z.number() }),
  variables: z.object({ variablesReference: z.number() }),
  setVariable: z.object({ variablesReference: z.number(), name: z.string(), value: z.string() }),
  evaluate: z.object({
    expression: z.string(),
    frameId: z.number().optional(),
    context: z.string().optional(),
  }),
  continue: noArguments,
  next: threadArguments,
  stepIn: threadArguments,
  stepOut: threadArguments,
  pause: threadArguments.partial(),
  terminate: noArguments,
  disconnect: noArguments,
};

export type DapRequestName = keyof typeof DAP_REQUEST_SCHEMAS;
export type DapArguments<Name extends DapRequestName> = z.infer<(typeof DAP_REQUEST_SCHEMAS)[Name]>;
export type DapRequestHandlers = { [Name in DapRequestName]: (args: DapArguments<Name>) => unknown };

export const dapRequestSchema = z.object({
  type: z.literal('request'),
  seq: z.number(),
  command: z.string(),
  arguments: z.unknown().optional(),
});
