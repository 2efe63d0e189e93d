import * as vscode from 'vscode';
import * as z from 'zod';
import { stringifyJson } from '../../common/exact-json';
import { tryParseJson } from '../../common/json-or-text';
import { truncateToLine } from '../../common/truncate-to-line';
import { jsonSchema } from '../../trace/events';
import type { TreeRef } from '../../tree/model';
import { formatTreeKey } from '../analysis/analysis';
import { escapeIcons } from '../escape-icons';
import { TreeStateStore } from './tree-state-store';

const inputsSchema = z.record(z.string(), jsonSchema);
type SessionInputs = z.infer<typeof inputsSchema>;

const MAX_RECENT_MESSAGES = 10;

const parseInputs = (text: string) => inputsSchema.safeParse(tryParseJson(text.trim() || '{}')).data;

/** Prompts for the message and the session inputs of a root agent. */
export class MessagePrompt {
  private readonly recentMessages;
  /** Session inputs often contain credentials, so they are never persisted. */
  private readonly inputs = new Map<string, SessionInputs>();

  constructor(state: vscode.Memento) {
    this.recentMessages = new TreeStateStore(state, 'recentMessages', z.array(z.string()));
  }

  getLastMessage(tree: TreeRef): string | undefined {
    return this.recentMessages.get(tree)?.[0];
  }

  getSessionInputs(tree: TreeRef): SessionInputs | undefined {
    const inputs = this.inputs.get(formatTreeKey(tree));
    return inputs && Object.keys(inputs).length > 0 ? inputs : undefined;
  }

  async promptForMessage(
    tree: TreeRef,
    title: string,
    placeholder: string,
    initialValue = '',
  ): Promise<string | undefined> {
    const recentMessages = this.recentMessages.get(tree) ?? [];
    const answer = await this.showMessagePicker(tree, recentMessages, {
      title,
      placeholder,
      value: initialValue,
    });
    if (answer?.isInputsRequested) {
      await this.promptForSessionInputs(tree);
      return this.promptForMessage(tree, title, placeholder, answer.text);
    }
    if (answer)
      await this.recentMessages.set(
        tree,
        [...new Set([answer.text, ...recentMessages])].slice(0, MAX_RECENT_MESSAGES),
      );
    return answer?.text;
  }

  private showMessagePicker(
    tree: TreeRef,
    recentMessages: string[],
    pickerOptions: { title: string; placeholder: string; value: string },
  ) {
    const picker = Object.assign(
      vscode.window.createQuickPick<vscode.QuickPickItem & { text: string }>(),
      pickerOptions,
    );
    const inputs = Object.keys(this.getSessionInputs(tree) ?? {}).join(', ');
    picker.buttons = [
      { iconPath: new vscode.ThemeIcon('json'), tooltip: `Session Inputs${inputs && `: ${inputs}`}` },
    ];
    picker.ignoreFocusOut = true;
    // Hide the recent messages after the user types, so that Enter submits the typed text and not a match.
    const updateItems = () => {
      const icon = new vscode.ThemeIcon('history');
      picker.items = picker.value
        ? []
        : recentMessages.map((text) => ({ label: escapeIcons(truncateToLine(text)), text, iconPath: icon }));
    };
    updateItems();
    return new Promise<{ text: string; isInputsRequested?: true } | undefined>((resolve) => {
      picker.onDidChangeValue(updateItems);
      picker.onDidTriggerButton(() => resolve({ text: picker.value, isInputsRequested: true }));
      picker.onDidAccept(() => {
        const text = picker.value.trim() || picker.selectedItems[0]?.text;
        if (text) resolve({ text });
      });
      picker.onDidHide(() => resolve(undefined));
      picker.show();
    }).finally(() => picker.dispose());
  }

  private async promptForSessionInputs(tree: TreeRef): Promise<void> {
    const text = await vscode.window.showInputBox({
      title: 'Session Inputs',
      prompt:
        'Values for the parameters marked agents.Depends(), as a JSON object. They are kept until the window closes.',
      value: stringifyJson(this.inputs.get(formatTreeKey(tree)) ?? {}),
      ignoreFocusOut: true,
      validateInput: (input) =>
        parseInputs(input) ? undefined : 'Write a JSON object, such as {"user": "u-17"}.',
    });
    const inputs = text === undefined ? undefined : parseInputs(text);
    if (inputs) this.inputs.set(formatTreeKey(tree), inputs);
  }
}
