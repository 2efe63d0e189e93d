import type { EditRequest } from '../tree/edit-intent';

/** Applies an edit from outside the graph, using VS Code dialogs for confirmations and rejections. */
export type RunEdit = (request: EditRequest) => Promise<void>;
