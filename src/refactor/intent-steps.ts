import { truncateToLine } from '../common/truncate-to-line';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import type { EditIntent } from '../tree/edit-intent';
import { getScalar } from '../tree/values';
import { addChild, attachChild, moveChild, removeChild, reorderChild } from './children';
import { duplicateChild } from './copies';
import { getNestedFields } from './field-slots';
import { addItem, clearField, removeItemByName } from './list-fields';
import type { EditStep } from './operation';
import { parseFieldId, resetField, setContainer, setField } from './set-field';
import type { TreeSnapshot } from './snapshot';

interface IntentSteps {
  label: string;
  step: EditStep;
  /** A second step, on the agent that the first one selects. */
  followUp?(path: string): EditStep;
}

export function getIntentSteps(snapshot: TreeSnapshot, intent: EditIntent): IntentSteps {
  const { path } = intent;
  const agent = snapshot.getAgent(path);
  const name = truncateToLine(agent.node.name, 40);
  switch (intent.kind) {
    case 'set': {
      const { value } = intent;
      const label = `Set ${intent.field} of ${name}`;
      if (typeof value === 'object' && getNestedFields(intent.field).length > 0) {
        return { label, step: (current) => setContainer(current, path, intent.field, value.python) };
      }
      const field = parseFieldId(intent.field);
      if (intent.was !== undefined && intent.was !== getScalar(agent.fields[field].value)) {
        throw new EditRejectedError(
          `The code has changed ${field} since you began this edit.`,
          agent.fields[field].span,
        );
      }
      return { label, step: (current) => setField(current, path, field, value) };
    }
    case 'reset':
      return {
        label: `Reset ${intent.field} of ${name}`,
        step: (current) => resetField(current, path, intent.field),
      };
    case 'clear':
      return {
        label: `Clear ${intent.field} of ${name}`,
        step: (current) => clearField(current, path, parseFieldId(intent.field)),
      };
    case 'addItem':
      return {
        label: `Add to ${intent.field} of ${name}`,
        step: (current) =>
          addItem(current, path, parseFieldId(intent.field), intent.item, intent.keepInherited),
      };
    case 'removeItem':
      return {
        label: `Remove ${truncateToLine(intent.name, 40)} from ${name}`,
        step: (current) =>
          removeItemByName(current, path, parseFieldId(intent.field), intent.name, intent.index),
      };
    case 'add':
      return {
        label: `Add ${truncateToLine(intent.name, 40)}`,
        step: (current) => addChild(current, path, intent),
      };
    case 'attach':
      return { label: `Attach ${intent.variable}`, step: (current) => attachChild(current, path, intent) };
    case 'rename':
      return {
        label: `Rename ${name} to ${truncateToLine(intent.name, 40)}`,
        step: (current) => setField(current, path, 'name', intent.name),
      };
    case 'duplicate': {
      const copyName =
        intent.name ??
        generateCopyName(agent.node.name, new Set(agent.parent?.children.map(({ node }) => node.name)));
      return {
        label: `Duplicate ${name}`,
        step: (current) => duplicateChild(current, path, copyName),
        followUp: (copyPath) => (current) => setField(current, copyPath, 'name', copyName),
      };
    }
    case 'reorder':
      return { label: `Reorder ${name}`, step: (current) => reorderChild(current, path, intent.index) };
    case 'move':
      return { label: `Move ${name}`, step: (current) => moveChild(current, path, intent.parent) };
    case 'remove':
      return { label: `Delete ${name}`, step: (current) => removeChild(current, path) };
  }
}

function generateCopyName(name: string, usedNames: ReadonlySet<string>): string {
  const separator = name.includes('_') ? '_' : '-';
  const stem = name.replace(/[-_]\d+$/, '');
  let count = 2;
  while (usedNames.has(stem + separator + count)) count++;
  return stem + separator + count;
}
