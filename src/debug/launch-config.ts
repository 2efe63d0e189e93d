import * as z from 'zod';
import { jsonSchema } from '../trace/events';

/** package.json describes the same attributes, for completion in `launch.json`. */
export const launchConfigSchema = z.object({
  /** `FILE` or `FILE:NAME`. */
  program: z.string().min(1),
  message: z.string().optional(),
  rehearse: z.boolean().default(false),
  /** In a rehearsal, call the real Python tools. */
  realTools: z.boolean().default(false),
  /** The path of one subagent to run in isolation, with `message` as its task. With `replay`, a recorded instance. */
  only: z.string().optional(),
  /** With `only`, ask before each tool call that is not read-only. */
  confirmToolCalls: z.boolean().optional(),
  /** The run file to replay. */
  replay: z.string().optional(),
  /** In a rehearsal or replay, let the user's code connect, start processes and write files. */
  allowSideEffects: z.boolean().optional(),
  python: z.string().optional(),
  sessionInputs: z.record(z.string(), jsonSchema).optional(),
  stopOnEntry: z.boolean().default(false),
  /** Delegate breakpoints inside tools to the Python debugger extension. */
  pythonBreakpoints: z.boolean().default(true),
  /** The answer to approvals outside VS Code, where no trace panel can prompt for them. */
  approve: z.enum(['all', 'none']).default('none'),
  noDebug: z.boolean().default(false),
});
export type LaunchConfig = z.infer<typeof launchConfigSchema>;
