import * as vscode from 'vscode';
import { getScalar } from '../../tree/values';
import type { Analysis } from '../analysis/analysis';
import { uriToProjectPath } from '../analysis/locations';
import { findDeclarationAtPosition, getDeclarations } from '../python-editor/declarations';
import { PYTHON_SELECTOR } from '../python-editor/python-editor';
import { getAccountChoices } from './account-choices';

const MODEL_PREFIX_PATTERN = /\bmodel\s*=\s*["']([\w.:/-]*)$/;
const MODEL_SUFFIX_PATTERN = /^[\w.:/-]*/;
const MODEL_NAME_PATTERN = /^[\w.:/-]+$/;

/** Offers the account's models inside `model="…"`. */
export function registerModelCompletion(analysis: Analysis): vscode.Disposable {
  async function provideCompletionItems(document: vscode.TextDocument, position: vscode.Position) {
    const { text } = document.lineAt(position);
    const prefix = MODEL_PREFIX_PATTERN.exec(text.slice(0, position.character))?.[1];
    if (prefix === undefined) return undefined;
    if (
      analysis.getTreesUsingFile(uriToProjectPath(document.uri)).length === 0 &&
      !document.getText().includes('mistralai')
    ) {
      return undefined;
    }
    const agent = findDeclarationAtPosition(await getDeclarations(analysis, document), position)
      ?.occurrences[0].agent;
    if ((getScalar(agent?.fields.provider.value) ?? 'mistral') !== 'mistral') return undefined;

    const suffix = MODEL_SUFFIX_PATTERN.exec(text.slice(position.character))?.[0] ?? '';
    const range = new vscode.Range(
      position.translate(0, -prefix.length),
      position.translate(0, suffix.length),
    );
    // A name that needs escaping would break out of the string.
    const choices = (await getAccountChoices('model')).filter(({ value }) => MODEL_NAME_PATTERN.test(value));
    return choices.map(
      ({ value, detail, deprecated }, index): vscode.CompletionItem => ({
        label: { label: value, description: detail },
        kind: vscode.CompletionItemKind.Constant,
        tags: deprecated ? [vscode.CompletionItemTag.Deprecated] : [],
        sortText: String(index).padStart(5, '0'),
        range,
      }),
    );
  }
  return vscode.languages.registerCompletionItemProvider(
    PYTHON_SELECTOR,
    { provideCompletionItems },
    '"',
    "'",
  );
}
