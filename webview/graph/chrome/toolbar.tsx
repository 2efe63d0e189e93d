import { useShallow } from 'zustand/shallow';
import { isUnattached } from '../../../src/tree/model';
import { Button, IconButton } from '../../ui/button';
import { runHistoryAction, startRunAfterEdits } from '../editing/edit';
import { isInspectorVisible, useGraph } from '../state/store';
import { closeInspector, openInspector } from '../state/view-actions';
import { openFind } from './keys';
import { openMenuBelow } from './menu';
import { formatShortcut } from './platform';
import './toolbar.css';
import { closeFind } from './find-bar';
import { getViewMenuItems, openColourMenu } from './view-menus';

export function Toolbar() {
  const { view, colourBy, isFindOpen, isInspectorOpen, wide, runnable, history, unsaved } = useGraph(
    useShallow((state) => ({
      history: state.editorState.history,
      unsaved: state.editorState.unsaved,
      view: state.view,
      colourBy: state.colourBy,
      isFindOpen: state.query !== undefined,
      isInspectorOpen: isInspectorVisible(state),
      wide: state.wide,
      runnable: state.tree !== undefined && !isUnattached(state.tree),
    })),
  );
  const disabledReason = runnable ? undefined : 'Attach this subagent to a tree to run it';
  return (
    <header className="toolbar">
      <Button
        variant="primary"
        icon="beaker"
        aria-label="Rehearse"
        disabled={!runnable}
        title={
          disabledReason ?? 'Try the tree with a stand-in for the model: no key, no cost, none of your tools'
        }
        onClick={() => startRunAfterEdits('rehearse')}
      >
        <span className="from-narrowest">Rehearse</span>
      </Button>
      <Button
        icon="play"
        aria-label="Run"
        disabled={!runnable}
        title={disabledReason ?? 'Run with the real model and tools'}
        onClick={() => startRunAfterEdits('run')}
      >
        <span className="from-narrow">Run</span>
      </Button>
      <Button
        icon="debug-alt"
        aria-label="Debug"
        disabled={!runnable}
        title={disabledReason ?? 'Debug: stop at breakpoints on agents and tools'}
        onClick={() => startRunAfterEdits('debug')}
      >
        <span className="from-wide">Debug</span>
      </Button>
      <span className="spacer" />
      <IconButton
        icon="discard"
        label="Undo"
        title={`Undo ${history.undo ?? ''} (${formatShortcut('Ctrl+Z')})`}
        disabled={!history.undo}
        onClick={() => runHistoryAction('undo')}
      />
      <IconButton
        icon="redo"
        label="Redo"
        title={`Redo ${history.redo ?? ''}`}
        disabled={!history.redo}
        onClick={() => runHistoryAction('redo')}
      />
      <IconButton
        icon="save"
        label="Save"
        title={`Save the tree’s files (${formatShortcut('Ctrl+S')})`}
        disabled={!unsaved}
        onClick={() => runHistoryAction('save')}
      />
      <span className="divider" />
      {view === 'graph' && (
        <Button
          variant="quiet"
          icon="symbol-color"
          className="colour-by"
          aria-label="Colour by Field"
          title="Colour by Field: see who decides it"
          aria-haspopup="menu"
          aria-pressed={colourBy !== undefined}
          onClick={openColourMenu}
        >
          <span className="from-wide ellipsis">{colourBy ?? 'Colour by'}</span>
        </Button>
      )}
      <Button
        variant="quiet"
        icon="table"
        aria-label="Table"
        title="Table of agents and fields"
        aria-pressed={view === 'table'}
        onClick={() => useGraph.setState({ view: view === 'table' ? 'graph' : 'table' })}
      >
        <span className="from-wide">Table</span>
      </Button>
      <IconButton
        icon="search"
        label="Find"
        title={`Find (${formatShortcut('Ctrl+F')})`}
        aria-pressed={isFindOpen}
        onClick={isFindOpen ? closeFind : openFind}
      />
      <IconButton
        icon={`layout-${wide ? 'sidebar-right' : 'panel'}${isInspectorOpen ? '' : '-off'}`}
        label={isInspectorOpen ? 'Hide Inspector' : 'Show Inspector'}
        onClick={() => (isInspectorOpen ? closeInspector() : openInspector())}
      />
      <IconButton
        icon="ellipsis"
        label="More Actions"
        aria-haspopup="menu"
        onClick={(event) => openMenuBelow(event, getViewMenuItems())}
      />
    </header>
  );
}
