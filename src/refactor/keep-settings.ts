/** Declares an agent's inherited settings explicitly, so that a move does not change them. */

import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import { relocateExpression } from '../python/edit/relocate-expression';
import { FIELD, type FieldId } from '../tree/fields';
import type { ResolvedNode } from '../tree/inherit';
import { getDeclaredValue, MODEL_FIELDS } from '../tree/inherit-fields';
import { getScalar } from '../tree/values';
import { findChangedSettings } from './impact';
import { clearField, findDefiningArgument } from './list-fields';
import type { EditOperation, EditStep } from './operation';
import { createFieldOperation, getWriteStrategies, setField } from './set-field';
import type { TreeSnapshot } from './snapshot';
import { getValueFingerprint } from './tree-signature';

/** `moved` is the agent after a move that does not preserve settings. */
export function getPreserveSettingsSteps(agent: ResolvedNode, moved: ResolvedNode): EditStep[] {
  const isUnset = (id: FieldId) => getScalar(agent.fields[id].value) === null;
  const changed = findChangedSettings(agent, moved);
  const modelFields = MODEL_FIELDS.map(({ id }) => id);
  // None means inherit, so a model setting can only be dropped by redeclaring all of them.
  const resetsModel = changed.some(
    (id) => modelFields.includes(id) && (isUnset(id) || id === 'provider' || id === 'completion'),
  );
  const resetFields = !resetsModel ? [] : isUnset('completion') ? modelFields : (['completion'] as const);
  const fields = new Set([
    ...resetFields,
    ...changed.filter((id) => !resetsModel || !modelFields.includes(id)),
  ]);
  return [...fields]
    .filter((id) => !isUnset(id) && !getDeclaredValue(agent.node, id))
    .map((id) => (snapshot) => preserveField(snapshot, agent, id));
}

function preserveField(snapshot: TreeSnapshot, { path, fields }: ResolvedNode, id: FieldId): EditOperation {
  const { value } = fields[id];
  if (value.kind === 'list' && value.items.length === 0) return clearField(snapshot, path, id);
  const literalStrategies =
    value.kind === 'scalar' && value.value !== null
      ? setField(snapshot, path, id, value.value).strategies
      : [];
  // Prefer the ancestor's expression, so that a reference to a constant is preserved.
  const source =
    FIELD[id].inheritance === 'merge'
      ? undefined
      : catchRejection(() => findDefiningArgument(snapshot, snapshot.getAgent(path), id));
  const copyStrategies =
    source && !(source instanceof EditRejectedError)
      ? getWriteStrategies(snapshot, path, id, (builder, location) =>
          relocateExpression(builder, source.expression, location),
        )
      : [];
  return createFieldOperation(path, id, getValueFingerprint(value), [
    ...copyStrategies,
    ...literalStrategies,
  ]);
}
