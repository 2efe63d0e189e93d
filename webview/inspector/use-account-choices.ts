import { useEffect, useState } from 'react';
import type { AccountChoiceViewModel } from '../../src/protocol/graph';
import { graphHost } from '../graph/state/host';

/** The models, connectors or skills of the user's Mistral account; nothing for any other kind. */
export function useAccountChoices(kind: string): AccountChoiceViewModel[] {
  const [choices, setChoices] = useState<AccountChoiceViewModel[]>([]);
  useEffect(() => {
    if (kind === 'model' || kind === 'connector' || kind === 'skill') {
      void graphHost.request('getAccountChoices', kind).then(setChoices);
    }
  }, [kind]);
  return choices;
}
