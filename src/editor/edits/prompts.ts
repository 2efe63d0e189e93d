import * as vscode from 'vscode';
import { escapeLinks } from '../notifications';

export function promptForText(title: string, prompt: string, options: vscode.InputBoxOptions = {}) {
  return vscode.window.showInputBox({
    title,
    prompt: escapeLinks(prompt),
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === '' ? 'This cannot be blank.' : undefined),
    ...options,
  });
}

/** A quick pick item. `getValue` may show further prompts. */
export interface PickerRow<T> extends vscode.QuickPickItem {
  getValue(): T | undefined | PromiseLike<T | undefined>;
}

/** With `parseCustomValue`, text that matches no row is offered as an extra row. */
export function showPicker<T>(
  title: string,
  rows: PickerRow<T>[],
  parseCustomValue?: (text: string) => T,
): Promise<T | undefined> {
  const picker = vscode.window.createQuickPick<PickerRow<T>>();
  Object.assign(picker, { title, items: rows, matchOnDescription: true });
  if (parseCustomValue) {
    picker.placeholder = 'Choose one, or type your own';
    picker.onDidChangeValue((value) => {
      const text = value.trim();
      const isNew = text !== '' && !rows.some(({ label }) => label === text);
      picker.items = isNew
        ? [...rows, { label: text, description: 'as typed', getValue: () => parseCustomValue(text) }]
        : rows;
    });
  }
  return new Promise((resolve) => {
    let selectedRow: PickerRow<T> | undefined;
    picker.onDidAccept(() => {
      [selectedRow] = picker.selectedItems;
      picker.hide();
    });
    picker.onDidHide(() => {
      picker.dispose();
      resolve(selectedRow?.getValue());
    });
    picker.show();
  });
}
