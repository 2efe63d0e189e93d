/** Commands on an agent. Menus and keyboard shortcuts both use this list, so they stay consistent. */
import type { ResolvedNode } from '../../../src/tree/inherit';
import { isUnattached } from '../../../src/tree/model';
import { getFlowModel } from '../canvas/flow-model';
import type { MenuGroups, MenuItem } from '../chrome/menu';
import { graphHost, openAgentSource, runGraphCommand } from '../state/host';
import { useGraph } from '../state/store';
import { openInspector, toggleFold } from '../state/view-actions';
import { startRunAfterEdits, submitEditWithToast, useDialogs } from './edit';

export function addSubagent(path: string): void {
  useDialogs.setState({ newSubagentParent: path });
}

/** `agent` must be the selected agent. */
export function getAgentMenuItems(agent: ResolvedNode): MenuGroups {
  const { path, parent, node, children } = agent;
  const state = useGraph.getState();
  const { tree, folded, view, direction, editorState } = state;
  const isDeclared = node.kind !== 'placeholder';
  const isSubagent = isDeclared && parent !== undefined;
  const index = parent?.children.indexOf(agent) ?? 0;
  const areSiblingsHorizontal =
    view === 'graph' && direction !== 'right' && !getFlowModel(state)?.stacked.has(path);
  const createReorderItem = (side: string, targetIndex: number): MenuItem | false =>
    isSubagent &&
    parent.children[targetIndex] !== undefined && {
      label: `Move ${side}`,
      shortcut: `Alt+${side}`,
      run: () => submitEditWithToast({ kind: 'reorder', path, index: targetIndex }),
    };
  return [
    [
      { label: 'Inspect', shortcut: 'Enter', run: () => openInspector('.inspector') },
      { label: 'Go to Source', shortcut: 'G', run: () => openAgentSource(agent) },
      view === 'graph' &&
        children.length > 0 && {
          label: folded.has(path) ? 'Unfold' : 'Fold',
          shortcut: 'Space',
          run: toggleFold,
        },
    ],
    [
      isDeclared && { label: 'Add Subagent…', shortcut: 'A', run: () => addSubagent(path) },
      isDeclared &&
        editorState.unattached && {
          label: 'Attach a Subagent…',
          run: () => runGraphCommand('attachSubagent'),
        },
      isDeclared && {
        label: 'Rename',
        shortcut: 'F2',
        run: () => openInspector('.inspector [data-field="name"] input'),
      },
      isSubagent && {
        label: 'Duplicate',
        shortcut: 'D',
        run: () => submitEditWithToast({ kind: 'duplicate', path }),
      },
    ],
    [
      createReorderItem(areSiblingsHorizontal ? 'Left' : 'Up', index - 1),
      createReorderItem(areSiblingsHorizontal ? 'Right' : 'Down', index + 1),
      isSubagent && {
        label: 'Move to Another Parent…',
        shortcut: 'M',
        run: () => runGraphCommand('moveAgent'),
      },
    ],
    [
      isSubagent &&
        tree?.importable === true &&
        !isUnattached(tree) && { label: 'Run Alone…', run: () => startRunAfterEdits('runAlone') },
      isDeclared &&
        tree !== undefined && {
          label: 'Toggle Breakpoint',
          shortcut: 'F9',
          run: () => graphHost.notify('toggleBreakpoint', { tree: tree.ref, path }),
        },
    ],
    [
      isSubagent && {
        label: 'Delete',
        shortcut: 'Delete',
        run: () => submitEditWithToast({ kind: 'remove', path }),
      },
    ],
  ];
}
