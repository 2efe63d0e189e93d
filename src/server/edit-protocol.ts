import { editOptions, editPlan, itemDefinitions } from '../refactor/plan';
import { editRequestSchema, nodeRefSchema } from '../tree/edit-intent';
import { treeRefSchema } from '../tree/model';

/** The analysis worker's edit requests. */
export const editProtocol = {
  planEdit: { params: editRequestSchema, result: editPlan },
  editOptions: { params: nodeRefSchema, result: editOptions },
  definitions: { params: treeRefSchema, result: itemDefinitions },
};
