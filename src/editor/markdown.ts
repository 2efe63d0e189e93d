/** Markdown helpers for hovers. All text from the user's code must be escaped by one of them. */
import * as vscode from 'vscode';
import type { SourceSpan } from '../tree/model';

export function escapeMarkdown(text: string): string {
  // The zero-width space prevents an email address from being autolinked.
  return text.replace(/[!-/:-@[-`{-~]/g, (character) => `\\${character}${character === '@' ? '\u200b' : ''}`);
}

/** Formats single-line `text` as code. The result is safe in a table cell. */
export function formatInlineCode(text: string): string {
  if (text.trim() === '') return '`""`';
  return /[`|]/.test(text) ? escapeMarkdown(text) : `\`${text}\``;
}

export function formatSourceLink({ file, line, column }: SourceSpan, label: string): string {
  const target = vscode.Uri.file(file).with({ fragment: `L${line + 1},${column + 1}` });
  return `[${escapeMarkdown(label)}](${target.toString()})`;
}
