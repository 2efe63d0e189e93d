import * as vscode from 'vscode';
import { BreakpointLocations } from '../../debug/breakpoint-locations';
import { resolveTree } from '../../tree/inherit';
import type { Tree } from '../../tree/model';
import { uriToProjectPath } from '../analysis/locations';

/** Maps VS Code's breakpoints to nodes, so that the gutter and the graph share one source of truth. */
export class NodeBreakpoints {
  readonly onDidChange = vscode.debug.onDidChangeBreakpoints;

  getEnabledPaths(tree: Tree): string[] {
    return this.mapBreakpointsToNodes(tree).flatMap(({ breakpoint, paths }) =>
      breakpoint.enabled ? paths : [],
    );
  }

  toggleBreakpoint(tree: Tree, path: string): void {
    const nodeBreakpoints = this.mapBreakpointsToNodes(tree).flatMap(({ breakpoint, paths }) =>
      paths.includes(path) ? [breakpoint] : [],
    );
    const span = resolveTree(tree).byPath.get(path)?.node.span;
    vscode.debug.removeBreakpoints(nodeBreakpoints);
    if (!span || nodeBreakpoints.some(({ enabled }) => enabled)) return;
    const location = new vscode.Location(vscode.Uri.file(span.file), new vscode.Position(span.line, 0));
    vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(location)]);
  }

  private mapBreakpointsToNodes(tree: Tree) {
    let breakpointLocations: BreakpointLocations | undefined;
    const getNodePaths = (breakpoint: vscode.Breakpoint): string[] => {
      if (breakpoint instanceof vscode.FunctionBreakpoint)
        return [breakpoint.functionName.replace(/^\//, '')];
      if (!(breakpoint instanceof vscode.SourceBreakpoint)) return [];
      const file = uriToProjectPath(breakpoint.location.uri);
      if (!tree.files.includes(file)) return [];
      breakpointLocations ??= new BreakpointLocations(tree, () => undefined);
      const breakpointLocation = breakpointLocations.findAtLine(file, breakpoint.location.range.start.line);
      return breakpointLocation && breakpointLocation.kind !== 'tool' ? breakpointLocation.subjects : [];
    };
    return vscode.debug.breakpoints.map((breakpoint) => ({ breakpoint, paths: getNodePaths(breakpoint) }));
  }
}
