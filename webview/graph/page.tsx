import { getStaleMessages } from '../../src/tree/format';
import { Inspector } from '../inspector/inspector';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { Canvas } from './canvas/canvas';
import { FindBar } from './chrome/find-bar';
import { PopupMenu } from './chrome/menu';
import { Toast } from './chrome/toast';
import { Toolbar } from './chrome/toolbar';
import { Dialogs } from './editing/dialogs';
import { graphHost, runGraphCommand } from './state/host';
import { type GraphState, isInspectorVisible, useGraph } from './state/store';
import { AgentTable } from './table/agent-table';

function NoTree({ reason, otherTrees }: NonNullable<GraphState['noTree']>) {
  return (
    <div className="empty">
      <Icon name="type-hierarchy-sub" className="emblem" />
      <p>{reason}</p>
      {otherTrees && (
        <Button variant="primary" onClick={() => graphHost.notify('pickTree', undefined)}>
          Show Another Tree
        </Button>
      )}
      <Button variant={otherTrees ? 'link' : 'primary'} onClick={() => runGraphCommand('openExample')}>
        Open an Example
      </Button>
      <Button variant="link" onClick={() => runGraphCommand('newTree')}>
        New Tree
      </Button>
    </div>
  );
}

function MainView() {
  const tableTree = useGraph((state) => (state.view === 'table' ? state.resolved : undefined));
  const staleNotice = useGraph((state) => state.tree && getStaleMessages(state.tree));
  return (
    <main className="stage">
      {tableTree ? <AgentTable tree={tableTree} /> : <Canvas />}
      <div className="stale-area" role="status">
        {staleNotice && (
          <p className="stale">
            <Icon name={staleNotice.icon} /> {staleNotice.sentence}
          </p>
        )}
      </div>
      <Toast />
    </main>
  );
}

export function GraphApp() {
  const isLoaded = useGraph((state) => state.tree !== undefined);
  const noTree = useGraph((state) => state.noTree);
  const wide = useGraph((state) => state.wide);
  const isInspectorOpen = useGraph(isInspectorVisible);
  if (noTree) return <NoTree {...noTree} />;
  if (!isLoaded) return <div className="empty loading">Reading the code…</div>;
  return (
    <div className="page">
      <Toolbar />
      <FindBar />
      <div className={wide ? 'panes wide' : 'panes narrow'}>
        <MainView />
        {isInspectorOpen && <Inspector />}
      </div>
      <Dialogs />
      <PopupMenu />
    </div>
  );
}
