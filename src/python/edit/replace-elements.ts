/** Replaces a list, dict or call element by element, so that retained elements keep their comments. */
import { diffArrays } from 'diff';
import type { Call, DictDisplay, Display, Module, SyntaxNode } from '../syntax/ast';
import { extractCode, indentCode } from './code';
import type { Snippet } from './comments';
import type { EditBuilder } from './edit-builder';
import { getLineIndent } from './lines';
import { getItemComments, getListElements, insertItem, removeItem } from './sequence';
import { createReplacement, type TextEdit, type TextRange } from './text-edit';

type ContainerNode = Call | DictDisplay | Display;

const isContainerNode = (node: SyntaxNode | undefined): node is ContainerNode =>
  node?.kind === 'call'
    ? node.args.every(({ name }) => name)
    : node?.kind === 'list' || node?.kind === 'tuple' || node?.kind === 'dict';

const getOpeningText = (module: Module, node: ContainerNode) =>
  node.kind === 'call' ? extractCode(module, node.callee) : node.kind === 'dict' ? '{' : '[';

/** Identifies an element across value changes: its keyword or key, or else its full code. */
const getElementKey = ({ code }: Snippet) =>
  /^(\w+(?=\s*=(?!=))|["'][^"']*["'](?=\s*:))/.exec(code)?.[0] ?? code;

function replaceElement(module: Module, member: TextRange | undefined, { code }: Snippet): TextEdit[] {
  if (!member || extractCode(module, member) === code) return [];
  return [createReplacement(member, indentCode(code, getLineIndent(module.text, member.start)))];
}

/** Returns false and changes nothing unless `code` is the same kind of container as `node`. */
export function replaceElements(builder: EditBuilder, node: SyntaxNode, code: string): boolean {
  const source = builder.sources.parseModule('<members>', code);
  const [statement] = source.body;
  const replacement = statement?.kind === 'expression' ? statement.value : undefined;
  const [module, currentNode] = [builder.getModule(node.file), builder.findCurrentNode(node)];
  if (!isContainerNode(currentNode) || !isContainerNode(replacement) || code.includes('#')) return false;
  if (getOpeningText(module, currentNode) !== getOpeningText(source, replacement)) return false;

  const before = getListElements(currentNode).map((member, index) => ({
    code: extractCode(module, member),
    ...getItemComments(module, currentNode, index),
  }));
  const findOldIndex = (snippet: Snippet) =>
    before.findIndex((old) => getElementKey(old) === getElementKey(snippet));
  const after = getListElements(replacement).map((member): Snippet => {
    const snippet = { code: extractCode(source, member) };
    return { ...before[findOldIndex(snippet)], ...snippet };
  });
  // Keyword order is not significant, so the existing order is preserved.
  const getSortIndex = (snippet: Snippet) =>
    findOldIndex(snippet) < 0 ? before.length : findOldIndex(snippet);
  if (replacement.kind === 'call') after.sort((a, b) => getSortIndex(a) - getSortIndex(b));
  const parts = diffArrays<Snippet>(before, after, {
    comparator: (a, b) => getElementKey(a) === getElementKey(b),
  });
  // Insert before removing, so that the container is never empty and collapsed to one line.
  const removals: { index: number; withComments: boolean }[] = [];
  let index = 0;
  for (const [partIndex, { value, added, removed }] of parts.entries()) {
    for (const snippet of value) {
      if (added)
        builder.editNode(node as ContainerNode, (currentModule, list) =>
          insertItem(currentModule, list, index, snippet),
        );
      else if (!removed)
        builder.editNode(node as ContainerNode, (currentModule, list) =>
          replaceElement(currentModule, getListElements(list)[index], snippet),
        );
      // Remove a possible group comment too, or it would appear to describe the inserted element.
      const withComments =
        parts[partIndex + 1]?.added ||
        after.some((retained) => getElementKey(retained) === getElementKey(snippet));
      if (removed) removals.push({ index, withComments });
      index++;
    }
  }
  for (const { index, withComments } of removals.reverse()) {
    builder.editNode(node as ContainerNode, (currentModule, list) =>
      removeItem(currentModule, list, index, withComments),
    );
  }
  return true;
}
