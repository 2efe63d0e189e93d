import { useEffect, useRef, useState } from 'react';
import type { DetailsViewModel, ExpansionState } from '../../../src/trace/view/trace-details';
import { traceHost } from '../store';

/** Throttles Markdown rendering, because a streaming step changes with every frame. */
const REFRESH_INTERVAL_MS = 150;

/**
 * Fetches the details of `span` whenever `revision` changes. Returns the previous result until the next
 * arrives.
 */
export function useDetails(span: number | undefined, revision: string, expansionState: ExpansionState) {
  const [state, setState] = useState<{ details?: DetailsViewModel | null; errorMessage?: string }>({});
  const latestRevision = useRef(revision);
  const refresh = useRef(() => {});

  useEffect(() => {
    let isActive = true;
    let isFetching = false;
    let fetchedRevision: string | undefined;
    refresh.current = async () => {
      if (isFetching) return;
      isFetching = true;
      while (isActive && fetchedRevision !== latestRevision.current) {
        fetchedRevision = latestRevision.current;
        const result = await traceHost.request('getDetails', { span, expansionState }).then(
          (details) => ({ details }),
          (error: Error) => ({ errorMessage: error.message }),
        );
        if (isActive) setState(result);
        await new Promise((resolve) => setTimeout(resolve, REFRESH_INTERVAL_MS));
      }
      isFetching = false;
    };
    return () => {
      isActive = false;
    };
  }, [span, expansionState]);

  useEffect(() => {
    latestRevision.current = revision;
    refresh.current();
  });
  return state;
}
