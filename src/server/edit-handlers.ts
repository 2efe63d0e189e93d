import type { Handlers } from '../protocol/channel';
import { getEditOptions, getToolDefinitions } from '../refactor/options';
import { planEdit } from '../refactor/plan-edit';
import type { EditProject } from '../refactor/snapshot';
import type { editProtocol } from './edit-protocol';

/** Runs in the analysis worker. */
export function createEditHandlers(project: EditProject): Handlers<typeof editProtocol> {
  return {
    planEdit: (request) => planEdit(project, request),
    editOptions: (node) => getEditOptions(project, node),
    definitions: (tree) => getToolDefinitions(project, tree),
  };
}
