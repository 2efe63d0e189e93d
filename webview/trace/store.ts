import * as z from 'zod';
import { create } from 'zustand';
import { traceHostProtocol, tracePageProtocol } from '../../src/protocol/trace';
import type { TraceFrame } from '../../src/trace/view/trace-frame';
import { connectToHost, loadState, saveState } from '../ui/host';

/** The latest frame: undefined before the first, and null while no run is shown. */
export const useFrame = create<{ frame: TraceFrame | null | undefined; errorMessage?: string }>(() => ({
  frame: undefined,
}));

export const traceHost = connectToHost({
  localProtocol: tracePageProtocol,
  remoteProtocol: traceHostProtocol,
  handlers: {
    draw({ frame, errorMessage }) {
      useFrame.setState({ frame, errorMessage });
      // Replying after the paint keeps the host from sending frames faster than they can be drawn.
      return new Promise<boolean>((resolve) => requestAnimationFrame(() => resolve(true)));
    },
  },
});

const preferencesSchema = z.object({
  markdown: z.boolean(),
  showDetails: z.boolean(),
  /** A fraction of the page width. */
  detailsWidth: z.number(),
  /** The unsent message to the root agent. */
  draft: z.string(),
});

/** Persisted as webview state, because VS Code unloads the page whenever it is hidden. */
export const usePreferences = create<z.infer<typeof preferencesSchema>>(
  () => loadState(preferencesSchema) ?? { markdown: true, showDetails: true, detailsWidth: 0.32, draft: '' },
);
usePreferences.subscribe(saveState);

export function selectSpan(span: number | undefined) {
  usePreferences.setState({ showDetails: true });
  traceHost.notify('select', { span });
}
