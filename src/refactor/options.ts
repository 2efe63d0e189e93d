/** Determines which edits are available, before the user requests one. */
import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import type { NodeRef } from '../tree/edit-intent';
import { FIELDS } from '../tree/fields';
import type { TreeRef } from '../tree/model';
import { findDefinitions } from './definitions';
import { findChildEntry } from './entries';
import { getFieldSlots } from './field-slots';
import type { EditOptions, ItemDefinitions } from './plan';
import { toEditRejection } from './plan-edit';
import { type EditProject, TreeSnapshot } from './snapshot';

export function getEditOptions(project: EditProject, { tree, path }: NodeRef): EditOptions {
  const snapshot = catchRejection(() => TreeSnapshot.create(project, tree));
  const rejectionsByMessage = new Map<string, EditOptions['fixed']>();
  const findRejection = (check: (current: TreeSnapshot) => unknown) => {
    const result = snapshot instanceof EditRejectedError ? snapshot : catchRejection(() => check(snapshot));
    if (!(result instanceof EditRejectedError)) return undefined;
    if (!rejectionsByMessage.has(result.message))
      rejectionsByMessage.set(result.message, toEditRejection(project, result));
    return rejectionsByMessage.get(result.message);
  };
  const readOnly: EditOptions['readOnly'] = {};
  for (const { id } of FIELDS) {
    const rejection = findRejection((current) => getFieldSlots(current, current.getAgent(path).node, id));
    if (rejection) readOnly[id] = rejection;
  }
  return { readOnly, fixed: findRejection((current) => findChildEntry(current, current.getAgent(path))) };
}

export function getToolDefinitions(project: EditProject, tree: TreeRef): ItemDefinitions {
  const definitions = catchRejection(() => findDefinitions(TreeSnapshot.create(project, tree)));
  return definitions instanceof EditRejectedError ? { tools: [], hooks: [] } : definitions;
}
