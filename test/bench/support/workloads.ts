import { type ChatRequest, replyWithProgram } from '../../support/mock-api';
import { SDK_IMPORT } from '../../support/runs';
import { createWideRun } from '../../support/scripted-run';

/** Workload sizes: small, typical, and ten times typical. */
export const SIZES = {
  steps: [100, 10_000, 100_000],
  /** Workloads that run on the SDK are smaller, because each step takes milliseconds. */
  calls: [2, 30, 300],
  rehearsed: [2, 15, 150],
};

export const WEIGHER = `${SDK_IMPORT}
@agents.tool
async def weigh(crate: int) -> int:
    """d"""
    return crate
agent = agents.Agent(name="scale", model="m", instructions="You weigh.", harness=agents.Harness(tools=[weigh]))
`;

/** For the message "Weigh N", the agent makes N tool calls, ten per model call. */
export const WEIGHER_SCRIPTS = {
  'You weigh.': ({ text, step }: ChatRequest) => {
    const remainingCalls = Number(/Weigh (\d+)/.exec(text)![1]) - step * 10;
    const loop = `for (let crate = 0; crate < ${Math.min(remainingCalls, 10)}; crate++) await tools.client.weigh({crate});`;
    return remainingCalls > 0 ? replyWithProgram(loop) : 'Weighed.';
  },
};

/** `createWideRun`, with another answer from every agent. */
export function createChangedRun(stepCount: number) {
  const run = createWideRun(stepCount);
  for (const event of run.events) if (event.type === 'instanceEnd') event.text = 'Done otherwise';
  return run;
}
