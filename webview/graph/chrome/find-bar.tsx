import { useMemo } from 'react';
import { IconButton } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { getMatchingPaths } from '../state/find';
import { selectAgent } from '../state/host';
import { useGraph } from '../state/store';
import { focusMainView } from '../state/view-actions';

export function closeFind(): void {
  useGraph.setState({ query: undefined });
  focusMainView();
}

export function FindBar() {
  const query = useGraph((state) => state.query);
  const matches = useGraph(getMatchingPaths);
  const selected = useGraph((state) => state.selected);
  const paths = useMemo(() => [...(matches ?? [])], [matches]);
  if (query === undefined) return null;
  const index = paths.indexOf(selected);
  const selectAdjacentMatch = (offset: 1 | -1) => {
    const path = paths.at(index < 0 ? Math.min(offset, 0) : (index + offset) % paths.length);
    if (path !== undefined) selectAgent(path);
  };
  return (
    <div className="find">
      <Icon name="search" className="muted" />
      <input
        aria-label="Find agents"
        placeholder="Name, description, model, tool…"
        value={query}
        spellCheck={false}
        onChange={(event) => useGraph.setState({ query: event.target.value })}
        onFocus={(event) => event.target.select()}
        onKeyDown={({ key, shiftKey }) => {
          if (key === 'Enter') selectAdjacentMatch(shiftKey ? -1 : 1);
          if (key === 'Escape') closeFind();
        }}
      />
      <output className="muted">
        {matches &&
          (paths.length === 0
            ? 'No match'
            : index < 0
              ? `${paths.length} found`
              : `${index + 1} of ${paths.length}`)}
      </output>
      <IconButton
        icon="arrow-up"
        label="Previous Match"
        disabled={paths.length === 0}
        onClick={() => selectAdjacentMatch(-1)}
      />
      <IconButton
        icon="arrow-down"
        label="Next Match"
        disabled={paths.length === 0}
        onClick={() => selectAdjacentMatch(1)}
      />
      <IconButton icon="close" label="Close Find" onClick={closeFind} />
    </div>
  );
}
