import { type Edge, type EdgeProps, getSmoothStepPath, type XYPosition } from '@xyflow/react';
import { memo } from 'react';
import { useShallow } from 'zustand/shallow';
import { getStartableAgents, resolveRoute } from '../../../src/tree/inherit';
import { CARD_SIZE, LEVEL_GAP, STACK_INDENT } from '../layout/tree-layout';
import { type GraphState, getSelectedAgent, useGraph } from '../state/store';
import { type BranchEdge, type FlowModel, getFlowNodeId } from './flow-model';

type EdgeEndpoints = Omit<EdgeProps, 'data'>;

function getBranchPath(endpoints: EdgeEndpoints, chained: boolean): [path: string, label: XYPosition] {
  const { sourceX, sourceY, targetX, targetY } = endpoints;
  const isVertical = endpoints.targetPosition === 'top';
  const label = { x: targetX + (isVertical ? 14 : -11), y: targetY - 6 };
  if (!chained) return [getSmoothStepPath({ ...endpoints, borderRadius: 8, offset: 0 })[0], label];
  const path = isVertical
    ? `M${sourceX - 8},${targetY - LEVEL_GAP / 2}H${targetX - 8}q8,0 8,8V${targetY}`
    : `M${targetX - LEVEL_GAP / 2},${sourceY - 8}V${targetY - 8}q0,8 8,8H${targetX}`;
  return [path, label];
}

/** The path runs down from the parent's bottom left corner, then into the left side of the card. */
function getStackedBranchPath(
  { sourceY, targetX, targetY }: EdgeEndpoints,
  chained: boolean,
): [path: string, label: XYPosition] {
  const side = targetX - CARD_SIZE.width / 2;
  const trunkX = side - STACK_INDENT + 12;
  return [
    `M${trunkX},${chained ? sourceY - CARD_SIZE.height + 10 : sourceY}V${targetY + 10}q0,8 8,8H${side}`,
    { x: trunkX - 12, y: targetY + 14 },
  ];
}

export const BranchLine = memo(function BranchLine({ data, ...endpoints }: EdgeProps<BranchEdge>) {
  const { status, spawnCount, isDashed } = useGraph(
    useShallow(({ activity, resolved }) => {
      const agent = data && !data.adHoc ? resolved?.byPath.get(data.path) : undefined;
      const run = agent && activity.get(agent.path);
      const spawnCount = run?.startedBy.find(({ node }) => node === data?.parent)?.count ?? 0;
      const isDashed = !agent || agent.exceedsMaxDepth || agent.node.kind === 'placeholder';
      return { status: spawnCount > 0 ? run?.status : undefined, spawnCount, isDashed };
    }),
  );
  const [path, label] = (data?.stacked ? getStackedBranchPath : getBranchPath)(
    endpoints,
    data?.chained ?? false,
  );
  return (
    <g className={isDashed ? 'branch broken' : 'branch'} data-status={status}>
      <path d={path} />
      {spawnCount > 1 && <text {...label}>×{spawnCount}</text>}
    </g>
  );
});

/**
 * A spawn outside the declared parent-child edges. `spawnCount` is 0 if it is possible but has not occurred.
 */
export interface SpawnRoute {
  from: string;
  to: string;
  spawnCount: number;
  blocked: boolean;
}

export type RouteEdge = Edge<
  { route: SpawnRoute; curve: string; tip: XYPosition; rotation: number },
  'route'
>;

/** Limits the dashed lines to keep the graph readable. The inspector lists all routes. */
const MAX_ROUTES = 16;

/** Returns JSON, which compares by value, so that the canvas re-renders only when a route changes. */
export function serializeRoutes(state: GraphState): string {
  const routes = new Map<string, SpawnRoute>();
  const addRoute = (route: SpawnRoute) =>
    route.from !== route.to && routes.set(`${route.from}\n${route.to}`, route);
  const agent = getSelectedAgent(state);
  if (agent?.fields.subagents.state === 'inherited' && !agent.exceedsMaxDepth) {
    const targets = getStartableAgents(agent);
    const startIndex = Math.max(0, targets.indexOf(agent) - MAX_ROUTES / 2);
    for (const target of targets.slice(startIndex, startIndex + MAX_ROUTES)) {
      addRoute({
        from: agent.path,
        to: target.path,
        spawnCount: 0,
        blocked: resolveRoute(agent, target).exceedsMaxDepth,
      });
    }
  }
  for (const [path, { startedBy }] of state.activity) {
    const parent = state.resolved?.byPath.get(path)?.parent?.path;
    for (const { node, count } of startedBy) {
      if (node !== parent) addRoute({ from: node, to: path, spawnCount: count, blocked: false });
    }
  }
  return JSON.stringify([...routes.values()]);
}

/** Routes a line through the gap after both cards. Lines with the same `from` share their first segment. */
function getRoutePath(from: XYPosition, to: XYPosition, isVertical: boolean, blocked: boolean) {
  const [crossAxis, mainAxis] = isVertical ? (['x', 'y'] as const) : (['y', 'x'] as const);
  const [crossSize, mainSize] = isVertical
    ? [CARD_SIZE.width, CARD_SIZE.height]
    : [CARD_SIZE.height, CARD_SIZE.width];
  const side = to[crossAxis] >= from[crossAxis] ? 1 : -1;
  const createPoint = (cross: number, main: number) =>
    isVertical ? { x: cross, y: main } : { x: main, y: cross };
  const start = from[crossAxis] + crossSize * (0.5 + 0.33 * side);
  const end = to[crossAxis] + crossSize * (0.5 - 0.33 * side);
  const [sourceEdge, targetEdge] = [from[mainAxis] + mainSize, to[mainAxis] + mainSize];
  const tip = createPoint(end, targetEdge + 2);
  const lineOffset = Math.max(sourceEdge, targetEdge) + 15;
  const formatPoint = (cross: number, main: number) => (isVertical ? `${cross},${main}` : `${main},${cross}`);
  const curve = [
    `M${formatPoint(start, sourceEdge)}L${formatPoint(start, lineOffset - 6)}Q${formatPoint(start, lineOffset)} ${formatPoint(start + 6 * side, lineOffset)}`,
    `L${formatPoint(end - 6 * side, lineOffset)}Q${formatPoint(end, lineOffset)} ${formatPoint(end, lineOffset - 6)}`,
    blocked ? '' : `L${tip.x},${tip.y}`,
  ].join('');
  return { curve, tip, rotation: isVertical ? 0 : -90 };
}

export function createRouteEdges(routes: string, { positions, direction, stacked }: FlowModel): RouteEdge[] {
  return (JSON.parse(routes) as SpawnRoute[]).flatMap((route) => {
    const [from, to] = [positions.get(route.from), positions.get(route.to)];
    if (!from || !to) return [];
    const [source, target] = [getFlowNodeId(route.from), getFlowNodeId(route.to)];
    return {
      id: `${source}>${target}`,
      type: 'route',
      source,
      target,
      data: {
        route,
        ...getRoutePath(from, to, direction !== 'right' && !stacked.has(route.to), route.blocked),
      },
    };
  });
}

export const RouteLine = memo(function RouteLine({ data }: EdgeProps<RouteEdge>) {
  if (!data) return null;
  const { route, curve, tip, rotation } = data;
  return (
    <g
      className={`route${route.spawnCount > 0 ? ' taken' : ''}${route.blocked ? ' blocked' : ''}`}
      data-from={route.from}
      data-to={route.to}
    >
      <path d={curve} />
      <path
        className="tip"
        d={route.blocked ? 'M-3,0L3,6M3,0L-3,6' : 'M-4,7L0,0L4,7'}
        transform={`translate(${tip.x},${tip.y}) rotate(${rotation})`}
      />
      {route.spawnCount > 0 && (
        <text x={tip.x + 16} y={tip.y + 12}>
          ×{route.spawnCount}
        </text>
      )}
    </g>
  );
});
