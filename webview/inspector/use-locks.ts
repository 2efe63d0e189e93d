import { useEffect, useState } from 'react';
import type { EditOptions } from '../../src/refactor/plan';
import { FIELDS, type FieldId } from '../../src/tree/fields';
import type { ResolvedNode } from '../../src/tree/inherit';
import { graphHost } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import type { FieldLock } from './field-props';

export type FieldLocks = Partial<Record<FieldId, FieldLock>>;

/** Delays the request, so that it does not slow the graph update after a keystroke. */
const DEBOUNCE_MS = 200;

/**
 * Returns the fields that cannot be edited safely. Controls stay enabled until the response arrives, since
 * such an edit is rejected anyway.
 */
export function useLocks(agent: ResolvedNode): FieldLocks {
  const [options, setOptions] = useState<EditOptions>();
  useEffect(() => {
    const { tree } = useGraph.getState();
    if (!tree || tree.stale || agent.node.kind === 'placeholder') return;
    const requestOptions = () =>
      graphHost.request('getEditOptions', { tree: tree.ref, path: agent.path }).then(setOptions);
    const timer = setTimeout(requestOptions, DEBOUNCE_MS);
    return () => clearTimeout(timer);
  }, [agent]);

  const locks: FieldLocks = {};
  const seenCauses = new Set<string>();
  for (const { id, rootOnly } of FIELDS) {
    const rejection = options?.readOnly[id];
    if (!rejection || (rootOnly && agent.node.kind !== 'agent')) continue;
    const cause = JSON.stringify(rejection.at ?? rejection.reason);
    locks[id] = { ...rejection, isFirst: !seenCauses.has(cause) };
    seenCauses.add(cause);
  }
  return locks;
}
