import * as z from 'zod';
import { jsonSchema, sourceLineSchema } from '../trace/events';
import { detailsSchema, expansionStateSchema } from '../trace/view/trace-details';
import { filterSchema, frameSchema, moveSchema } from '../trace/view/trace-frame';

const noParams = z.object({});
const indexSchema = z.number().int().nonnegative();
/** Refers to the whole run if `span` is undefined. */
const spanRefSchema = z.object({ span: indexSchema.optional() });
const blockRefSchema = spanRefSchema.extend({ section: z.string(), at: indexSchema });

const runActionSchema = z.enum(['replay', 'rerunChanged', 'runAlone', 'rerunFromHere']);
export type RunAction = z.infer<typeof runActionSchema>;

/** Methods that the trace page calls on the extension host. */
export const traceHostProtocol = {
  ready: { params: noParams },
  showRows: { params: z.object({ first: indexSchema, count: indexSchema.max(2000) }) },
  select: { params: spanRefSchema },
  moveSelection: { params: z.object({ move: moveSchema }) },
  toggleFold: { params: z.object({ span: indexSchema }) },
  foldAll: { params: z.object({ folded: z.boolean() }) },
  setFilter: { params: filterSchema.partial() },
  setFollowing: { params: z.object({ following: z.boolean() }) },

  getDetails: {
    params: spanRefSchema.extend({ expansionState: expansionStateSchema }),
    result: detailsSchema.nullable(),
  },
  copyBlock: { params: blockRefSchema, result: z.boolean() },
  openBlock: { params: blockRefSchema },
  openSource: { params: spanRefSchema },
  openInGraph: { params: spanRefSchema },
  openLocation: { params: sourceLineSchema },

  showRun: { params: z.object({ path: z.string() }) },
  controlRun: { params: z.object({ action: z.enum(['pause', 'resume', 'stop', 'finish']) }) },
  startRun: { params: z.object({ command: z.enum(['rehearse', 'run', 'runAgain']) }) },
  executeRunAction: { params: spanRefSchema.extend({ command: runActionSchema }) },
  sendMessage: { params: z.object({ message: z.string().min(1) }) },
  answerInputRequest: {
    params: z.object({
      requestId: z.string(),
      answer: z.union([
        z.object({ decision: z.enum(['once', 'always', 'deny']) }),
        z.object({ value: jsonSchema }),
      ]),
    }),
  },
  openSignIn: { params: z.object({ requestId: z.string() }) },
};

/** Backpressure: the host sends the next frame only after the reply to `draw`. */
export const tracePageProtocol = {
  draw: {
    params: z.object({ frame: frameSchema.nullable(), errorMessage: z.string().optional() }),
    result: z.boolean(),
  },
};
