import type { Analysis } from '../analysis/analysis';
import type { NodeBreakpoints } from '../debug/node-breakpoints';
import type { EditService } from '../edits/edit-service';
import type { RunManager } from '../history/run-manager';
import type { ToolModeService } from '../launch/tool-modes';
import type { Selection } from '../selection';

/** The dependencies of the graph panel. */
export interface GraphServices {
  analysis: Analysis;
  selection: Selection;
  edits: EditService;
  runs: RunManager;
  toolModes: ToolModeService;
  breakpoints: NodeBreakpoints;
}
