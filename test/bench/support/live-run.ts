import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { startRunInEditor } from '../../editor/support/runs';
import { createGate } from '../../support/mock-api';
import { createMockApi, SDK_IMPORT } from '../../support/runs';
import { withEditor } from './editor';
import { measureMedian } from './report';
import { measureRenderTime } from './stopwatch';

const STEP_COUNT = 15;
const MAIN = `${SDK_IMPORT}

agent = agents.Agent(name="desk", model="mistral-large-4", instructions="You run the desk.")
`;

/** Measures the time from a model reply to its row in the trace, in ms. */
export async function measureReplyToRow() {
  const gates = Array.from({ length: STEP_COUNT + 1 }, createGate);
  const calls = [{ name: 'wait', arguments: { timeout_ms: 1 } }];
  const api = await createMockApi({
    'You run the desk.': ({ step }) => gates[step].then(() => ({ text: `Step ${step}.`, calls })),
  });
  return withEditor({ files: { 'main.py': MAIN }, env: api.env }, async (editor) => {
    const frame = await startRunInEditor(editor, 'Go');
    return measureMedian(STEP_COUNT, async (step) => {
      await expect.poll(() => api.requests.length).toBe(step + 1);
      await setTimeout(100);
      const row = { selector: '.row', text: `Step ${step}\\.`, scrolled: '.rows' };
      return measureRenderTime(frame, row, gates[step].open);
    });
  });
}
