import type { MouseEvent } from 'react';
import type { FieldId } from '../../../src/tree/fields';
import { isDefinedLocally } from '../../../src/tree/inherit';
import { findUnknown } from '../../../src/tree/values';
import { formatMermaid } from '../mermaid';
import { AGENT_FIELDS } from '../state/defining-agents';
import { graphHost, runGraphCommand } from '../state/host';
import { useGraph } from '../state/store';
import { chooseDirection, foldAll, refitView, unfoldAll } from '../state/view-actions';
import { type MenuGroups, type MenuItem, openMenuBelow } from './menu';
import { showToast } from './toast';

/** Returns the items of the toolbar's overflow menu and of the background's context menu. */
export function getViewMenuItems(): MenuGroups {
  const { resolved, view, chosenDirection, direction, folded, editorState } = useGraph.getState();
  const isGraphView = view === 'graph';
  const isMinimapVisible = document.querySelector('.minimap') !== null;
  const hasUnknowns = resolved?.nodes.some(
    ({ node }) => node.unknown ?? Object.values(node.declaredFields).some(({ value }) => findUnknown(value)),
  );
  const createDirectionItem = (label: string, value: typeof chosenDirection) =>
    isGraphView && { label, checked: chosenDirection === value, run: () => chooseDirection(value) };
  const copyMermaid = () => {
    if (resolved) graphHost.notify('copyText', formatMermaid(resolved, direction));
    showToast({ text: 'Copied as Mermaid' });
  };
  return [
    [
      createDirectionItem('Best Direction', undefined),
      createDirectionItem('Top to Bottom', 'down'),
      createDirectionItem('Top to Bottom, Leaves Stacked', 'stacked'),
      createDirectionItem('Left to Right', 'right'),
    ],
    [
      isGraphView && { label: 'Fit to View', shortcut: '0', run: () => refitView(true) },
      isGraphView && { label: 'Fold All', run: foldAll },
      isGraphView && folded.size > 0 && { label: 'Unfold All', run: unfoldAll },
      isGraphView && {
        label: 'Minimap',
        checked: isMinimapVisible,
        run: () => useGraph.setState({ minimap: !isMinimapVisible }),
      },
    ],
    [
      { label: 'Copy as Mermaid', run: copyMermaid },
      hasUnknowns === true && { label: 'Resolve by Running', run: () => runGraphCommand('resolveByRunning') },
      { label: 'Select Interpreter…', run: () => runGraphCommand('selectInterpreter') },
    ],
    [
      editorState.otherTrees && {
        label: 'Show Another Tree…',
        run: () => graphHost.notify('pickTree', undefined),
      },
      { label: 'New Tree…', run: () => runGraphCommand('newTree') },
    ],
  ];
}

export function openColourMenu(event: MouseEvent): void {
  const { colourBy, resolved } = useGraph.getState();
  const createFieldItem = (label: string, id?: FieldId): MenuItem => ({
    label,
    checked: colourBy === id,
    run: () => useGraph.setState({ colourBy: id }),
  });
  const items = AGENT_FIELDS.map(({ id }) => {
    const definingAgentCount = resolved?.nodes.filter((agent) => isDefinedLocally(agent, id)).length;
    return {
      ...createFieldItem(id, id),
      note: definingAgentCount ? `decided by ${definingAgentCount}` : undefined,
    };
  });
  openMenuBelow(event, [
    [createFieldItem('No Field')],
    items.filter(({ note }) => note),
    items.filter(({ note }) => !note),
  ]);
}
