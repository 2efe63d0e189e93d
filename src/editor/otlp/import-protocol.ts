/** Calls between the extension host and the worker thread that imports OTLP. */
import * as z from 'zod';
import type { OtlpSpan } from '../../otlp/otlp-span';
import { treePatchSchema } from '../../protocol/tree-patch';
import type { RunEvent } from '../../trace/events';
import { treeRefSchema } from '../../tree/model';

const secretSchema = z.object({ name: z.string(), value: z.string(), isPublic: z.boolean().optional() });

/** Spans and events are validated where they enter the extension, so only their container is checked here. */
const createArraySchema = <Item>() => z.custom<Item[]>(Array.isArray);

export const importWorkerProtocol = {
  /** Reads the spans that `storeRun` imports. */
  readFile: { params: z.object({ path: z.string() }) },
  /** Adds to the spans that `storeRun` imports, and returns their count. */
  addSpans: { params: createArraySchema<OtlpSpan>(), result: z.number() },
  storeRun: { params: z.object({ source: z.string() }) },
  /** Returns the receiver's URL. It uses any free port if `port` is in use. */
  startReceiver: { params: z.object({ port: z.number() }), result: z.string() },
  /** Resolves when every received span is stored. */
  stopReceiver: { params: z.undefined() },
};

export const importHostProtocol = {
  /** Begins an import. `path` is that of the trace's previous import, if there was one. */
  beginRun: {
    params: z.object({ path: z.string().optional() }),
    result: z.object({
      path: z.string(),
      secrets: z.array(secretSchema),
      /** Every tree, as a patch against the previous `beginRun`. */
      trees: z.array(z.object({ key: z.string(), patch: treePatchSchema })),
    }),
  },
  indexEvents: { params: createArraySchema<RunEvent>() },
  /** The run file is complete. */
  endRun: { params: z.object({ path: z.string(), tree: treeRefSchema.optional() }) },
  reportProblem: { params: z.object({ message: z.string(), losesSpans: z.boolean() }) },
};
