import { listModelChoices } from '../../protocol/model-choices';
import type { EditIntent, FieldValue } from '../../tree/edit-intent';
import { FIELD, type FieldId } from '../../tree/fields';
import { type ResolvedNode, resolveTree } from '../../tree/inherit';
import { getDeclaredValue } from '../../tree/inherit-fields';
import type { Tree } from '../../tree/model';
import { getScalar } from '../../tree/values';
import { getAccountChoices } from '../account/account-choices';
import { executeCommand } from '../commands';
import type { EditService } from './edit-service';
import { promptForItem } from './item-prompts';
import { type PickerRow, promptForText, showPicker } from './prompts';

export async function promptForFieldEdit(
  edits: EditService,
  tree: Tree,
  agent: ResolvedNode,
  field: FieldId,
): Promise<EditIntent | undefined> {
  const { path, node } = agent;
  const { type, help } = FIELD[field];
  const title = `${field} of ${node.name}`;
  const currentValue = getScalar(agent.fields[field].value) ?? undefined;
  const createSetIntent = (value: FieldValue): EditIntent => ({
    kind: 'set',
    path,
    field,
    value,
    was: currentValue,
  });
  const createRow = (label: string, value: FieldValue, detail?: string): PickerRow<EditIntent> => ({
    label,
    description: [value === currentValue && 'now', detail].filter(Boolean).join(' · '),
    getValue: () => createSetIntent(value),
  });
  const commonRows: PickerRow<EditIntent>[] = [
    {
      label: '$(code) Python Expression…',
      alwaysShow: true,
      async getValue() {
        const pythonExpression = await promptForText(title, 'A Python expression.');
        return pythonExpression === undefined ? undefined : createSetIntent({ python: pythonExpression });
      },
    },
  ];
  if (getDeclaredValue(node, field) && !FIELD[field].requiredOn?.some((kind) => kind === node.kind)) {
    commonRows.unshift({
      label: agent.parent ? 'Inherit' : 'Default',
      getValue: () => ({ kind: 'reset', path, field }),
    });
  }

  switch (type.kind) {
    case 'switch':
      return showPicker(title, [createRow('On', true), createRow('Off', false), ...commonRows]);
    case 'choice':
      return showPicker(title, [...type.choices.map((choice) => createRow(choice, choice)), ...commonRows]);
    case 'object':
      return showPicker(title, [
        ...(type.choices ?? []).map((name) => createRow(name, { python: `agents.${name}()` })),
        ...commonRows,
      ]);
    case 'list': {
      const item = await promptForItem(edits, tree.ref, agent, field, type.of);
      return item && { kind: 'addItem', path, field, item };
    }
    case 'number': {
      const python = await promptForText(title, `${help} A number, or a Python expression.`, {
        value: String(currentValue ?? ''),
      });
      return python === undefined ? undefined : createSetIntent({ python });
    }
    case 'text': {
      if (field === 'model') {
        const models = [...listModelChoices(resolveTree(tree), await getAccountChoices('model'))];
        return showPicker(
          title,
          [...models.map(([model, detail]) => createRow(model, model, detail)), ...commonRows],
          createSetIntent,
        );
      }
      if (String(currentValue).includes('\n')) {
        // An input box is single-line, so multiline text is edited in the inspector.
        await executeCommand('openGraph', { tree: tree.ref, path });
        return undefined;
      }
      const text = await promptForText(title, help, { value: String(currentValue ?? '') });
      return text === undefined ? undefined : createSetIntent(text);
    }
  }
}
