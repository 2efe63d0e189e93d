import {
  Background,
  type Dimensions,
  type NodeMouseHandler,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  useViewportStore,
} from '@xyflow/react';
import '@xyflow/react/dist/base.css';
import {
  type KeyboardEvent,
  type MouseEvent,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { shallow } from 'zustand/shallow';
import { IconButton } from '../../ui/button';
import { handleViewKey, openAgentMenu } from '../chrome/keys';
import { openMenu } from '../chrome/menu';
import { getViewMenuItems } from '../chrome/view-menus';
import { getDetailLevel, MIN_ZOOM } from '../layout/viewport';
import { openAgentSource, selectAgent } from '../state/host';
import { getSelectedAgent, getTreeKey, useGraph } from '../state/store';
import { focusMainViewIfUnfocused, openInspector, refitView } from '../state/view-actions';
import { createArrowKeyActions } from './arrow-keys';
import './canvas.css';
import { AdHocCard, AgentCard, DetailContext, getCardElementId } from './card';
import { BranchLine, createRouteEdges, RouteLine, serializeRoutes } from './edges';
import { type CardNode, type FlowModel, getFlowModel } from './flow-model';
import { Legend } from './legend';
import { Minimap } from './minimap';
import { useAutoViewport } from './use-auto-viewport';
import { useCardDrag, useDrop } from './use-card-drag';

const NODE_TYPES = { agent: AgentCard, adHoc: AdHocCard };
const EDGE_TYPES = { branch: BranchLine, route: RouteLine };

/**
 * The first click may open the inspector and move the card, so the second click is accepted on any element.
 */
function listenForDoubleClick(): void {
  const onSecondClick = (event: globalThis.MouseEvent) => {
    const agent = getSelectedAgent(useGraph.getState());
    if (event.detail !== 2 || !agent) return;
    event.stopPropagation();
    event.preventDefault();
    openAgentSource(agent);
  };
  addEventListener('click', onSecondClick, { capture: true, once: true });
}

const onNodeClick: NodeMouseHandler<CardNode> = (_event, { data }) => {
  selectAgent(data.path);
  // In the wide layout the inspector is open by default, so the user closed it deliberately.
  if (!useGraph.getState().wide) openInspector();
  listenForDoubleClick();
};

const onNodeContextMenu: NodeMouseHandler<CardNode> = (event, { data }) => {
  event.preventDefault();
  selectAgent(data.path);
  openAgentMenu(event.clientX, event.clientY);
};

function onPaneContextMenu(event: MouseEvent | globalThis.MouseEvent): void {
  event.preventDefault();
  openMenu(event.clientX, event.clientY, getViewMenuItems());
}

function FlowView({ model, pane }: { model: FlowModel; pane: Dimensions }) {
  const flow = useReactFlow();
  const defaultViewport = useAutoViewport(model, pane);
  const dragProps = useCardDrag(model);
  const routes = useGraph(serializeRoutes);
  const selected = useGraph((state) => state.selected);
  const detail = useViewportStore(({ transform }) => getDetailLevel(transform[2]));
  const routeLines = useMemo(() => createRouteEdges(routes, model), [model, routes]);
  const edges = useMemo(() => [...model.edges, ...routeLines], [model, routeLines]);
  const hint = useDrop(({ drop }) => drop?.hint);

  const saveViewport = () => useGraph.setState({ viewport: flow.getViewport() });
  const createZoomAction = (method: 'zoomIn' | 'zoomOut') => () => void flow[method]().then(saveViewport);
  const onKeyDown = (event: KeyboardEvent) =>
    handleViewKey(event, {
      ...createArrowKeyActions(model),
      '+': createZoomAction('zoomIn'),
      '=': createZoomAction('zoomIn'),
      '-': createZoomAction('zoomOut'),
      0: () => refitView(true),
    });
  const moveStartViewport = useRef(defaultViewport);
  useEffect(focusMainViewIfUnfocused, []);

  return (
    <DetailContext value={detail}>
      <ReactFlow
        {...dragProps}
        className={`${model.direction} ${detail}`}
        aria-label="Graph of agents. Arrow keys move between them, Enter inspects one, and Shift+F10 lists what can be done."
        aria-activedescendant={getCardElementId(selected)}
        tabIndex={0}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        defaultViewport={defaultViewport}
        minZoom={MIN_ZOOM}
        maxZoom={1.6}
        nodeDragThreshold={6}
        paneDragThreshold={4}
        onlyRenderVisibleElements
        panOnScroll
        panOnScrollSpeed={1}
        disableKeyboardA11y
        zoomOnDoubleClick={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        onNodeClick={onNodeClick}
        onNodeContextMenu={onNodeContextMenu}
        onPaneContextMenu={onPaneContextMenu}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => event.currentTarget.focus({ preventScroll: true })}
        onMoveStart={(_event, viewport) => {
          moveStartViewport.current = viewport;
        }}
        onMoveEnd={(event, viewport) => {
          // A plain click also starts and ends a move.
          if (event && (event.type === 'wheel' || !shallow(viewport, moveStartViewport.current)))
            saveViewport();
        }}
      >
        {detail !== 'far' && <Background gap={20} size={1.5} />}
      </ReactFlow>
      <Minimap model={model} pane={pane} />
      {hint && <div className="drop-hint">{hint}</div>}
      <footer className="canvas-bar">
        <Legend routes={routeLines.flatMap(({ data }) => data?.route ?? [])} />
        <IconButton icon="zoom-out" label="Zoom Out" onClick={createZoomAction('zoomOut')} />
        <IconButton icon="zoom-in" label="Zoom In" onClick={createZoomAction('zoomIn')} />
        <IconButton icon="screen-full" label="Fit to View" onClick={() => refitView(true)} />
      </footer>
    </DetailContext>
  );
}

export function Canvas() {
  const model = useGraph(getFlowModel);
  const tree = useGraph(getTreeKey);
  const element = useRef<HTMLDivElement>(null);
  const [pane, setPane] = useState<Dimensions>();
  useLayoutEffect(() => {
    const container = element.current;
    if (!container) return;
    const measurePane = () => {
      const size = { width: container.clientWidth, height: container.clientHeight };
      if (size.width > 0 && size.height > 0)
        setPane((previousSize) => (shallow(previousSize, size) ? previousSize : size));
    };
    measurePane();
    // `flushSync` refits the graph before the browser paints, so that no frame has the old size.
    const observer = new ResizeObserver(() => flushSync(measurePane));
    observer.observe(container);
    return () => observer.disconnect();
  }, []);
  return (
    <div ref={element} className="canvas">
      {model && pane && (
        <ReactFlowProvider key={tree}>
          <FlowView model={model} pane={pane} />
        </ReactFlowProvider>
      )}
    </div>
  );
}
