/** Creates the tree items of the Agents view. */

import * as vscode from 'vscode';
import { formatCount } from '../../common/format-count';
import { truncateToLine } from '../../common/truncate-to-line';
import { formatTreeKey } from '../../server/tree-key';
import { BRIEF_FIELDS, formatBriefValue } from '../../tree/brief';
import { FIELD, type FieldId, type ItemKind } from '../../tree/fields';
import {
  FIELD_STATE_DISPLAY,
  formatFieldState,
  formatFieldValue,
  formatItem,
  getStaleMessages,
} from '../../tree/format';
import { isDefinedLocally, resolveTree } from '../../tree/inherit';
import { isUnattached, type SourceSpan } from '../../tree/model';
import type { RuleFinding } from '../../tree/rules/finding';
import { getListItems } from '../../tree/values';
import { getCommandId } from '../commands';
import { escapeMarkdown } from '../markdown';
import { formatAgentMarkdown, formatFieldMarkdown, formatHelpMarkdown } from '../python-editor/field-hover';
import type { AgentsItem, TreeGroup } from './items';
import type { AgentsViewModel, LocatedAgent } from './view-model';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** A tree with at most this many agents is initially fully expanded. */
const MAX_EXPANDED_AGENTS = 50;

const GROUP_ITEMS: Record<TreeGroup, vscode.TreeItem> = {
  unattached: {
    label: 'Unattached',
    tooltip: 'Subagents that no tree uses',
    iconPath: new vscode.ThemeIcon('debug-disconnect'),
    collapsibleState: Expanded,
  },
  tests: { label: 'In tests', iconPath: new vscode.ThemeIcon('beaker'), collapsibleState: Collapsed },
};

const ITEM_ICONS: Record<ItemKind, string> = {
  tool: 'tools',
  hook: 'symbol-event',
  mcp: 'server',
  connector: 'plug',
  skill: 'book',
  subagent: 'hubot',
};

function getProblemIcon(problems: readonly RuleFinding[]): vscode.ThemeIcon {
  return problems.some(({ severity }) => severity === 'error')
    ? new vscode.ThemeIcon('error', new vscode.ThemeColor('list.errorForeground'))
    : new vscode.ThemeIcon('warning', new vscode.ThemeColor('list.warningForeground'));
}

function createGoToSourceCommand(span: SourceSpan | undefined): vscode.Command | undefined {
  return span && { title: 'Go to Source', command: getCommandId('goToSource'), arguments: [span] };
}

function createAgentRow(
  { tree, agent, problems }: LocatedAgent,
  viewModel: AgentsViewModel,
): vscode.TreeItem {
  const { node, parent, children } = agent;
  const command = createGoToSourceCommand(node.span);
  if (node.kind === 'placeholder') {
    const description = truncateToLine(node.unknown?.value.reason ?? '');
    return {
      label: truncateToLine(node.name),
      description,
      iconPath: new vscode.ThemeIcon('question'),
      command,
    };
  }
  const countedProblems = parent ? problems : [...viewModel.getProblemsByPath(tree.ref).values()].flat();
  const definedFields = BRIEF_FIELDS.filter((id) => isDefinedLocally(agent, id));
  const description = [
    !parent && getStaleMessages(tree)?.label,
    countedProblems.length > 0 && formatCount(countedProblems.length, 'problem'),
    parent
      ? definedFields.map((id) => formatBriefValue(id, agent.fields[id].value)).join(', ')
      : vscode.workspace.asRelativePath(vscode.Uri.file(tree.ref.file)),
    !parent && tree.entryPoint && 'entry point',
  ];
  const isExpanded = parent
    ? children.length > 0 && resolveTree(tree).nodes.length <= MAX_EXPANDED_AGENTS
    : children.length > 0 && tree === viewModel.source.trees[0];
  const rootContextValue = isUnattached(tree) ? 'unattached' : 'root';
  return {
    label: truncateToLine(node.name) || '(no name)',
    description: description.filter(Boolean).join(' · '),
    iconPath:
      problems.length > 0
        ? getProblemIcon(problems)
        : new vscode.ThemeIcon(node.kind === 'agent' ? 'type-hierarchy-sub' : 'hubot'),
    collapsibleState: isExpanded ? Expanded : Collapsed,
    contextValue: parent ? 'subagent' : rootContextValue,
    command,
  };
}

/** Subagents are edited on their own rows. */
function isEditableList(id: FieldId): boolean {
  return FIELD[id].type.kind === 'list' && id !== 'subagents';
}

function createFieldRow({ tree, agent }: LocatedAgent, id: FieldId): vscode.TreeItem {
  const field = agent.fields[id];
  const value = formatFieldValue(id, field.value, 40);
  const state = formatFieldState(id, field, resolveTree(tree));
  const runtimeLabel = field.value.kind !== 'unknown' && field.value.runtimeResolved && 'found by running';
  return {
    label: id,
    description: [value, field.state !== 'set' && field.state !== 'default' && state, runtimeLabel]
      .filter(Boolean)
      .join(' · '),
    accessibilityInformation: { label: `${id}: ${value}, ${state}` },
    iconPath: new vscode.ThemeIcon(FIELD_STATE_DISPLAY[field.state].icon),
    collapsibleState: getListItems(field.value).length > 0 ? Collapsed : None,
    contextValue: `field.${field.state}${isEditableList(id) ? '.list' : ''}`,
    command: createGoToSourceCommand(field.span),
  };
}

function createEntryRow({ agent }: LocatedAgent, id: FieldId, index: number): vscode.TreeItem | undefined {
  const entry = getListItems(agent.fields[id].value)[index];
  const { type } = FIELD[id];
  if (!entry || type.kind !== 'list') return undefined;
  return {
    label: formatItem(entry),
    description: truncateToLine(entry.unknown?.reason ?? String(entry.details?.description ?? '')),
    iconPath: new vscode.ThemeIcon(entry.unknown ? 'question' : ITEM_ICONS[type.of]),
    contextValue: isEditableList(id) ? 'entry' : undefined,
    command: createGoToSourceCommand(entry.span),
  };
}

function createRow(item: AgentsItem, viewModel: AgentsViewModel): vscode.TreeItem | undefined {
  if (item.kind === 'group') return GROUP_ITEMS[item.group];
  const located = viewModel.locateAgent(item);
  if (!located) return undefined;
  switch (item.kind) {
    case 'agent':
      return createAgentRow(located, viewModel);
    case 'fields':
      return { label: 'Fields', iconPath: new vscode.ThemeIcon('settings'), collapsibleState: Collapsed };
    case 'defaults':
      return {
        label: 'Defaults',
        iconPath: new vscode.ThemeIcon(FIELD_STATE_DISPLAY.default.icon),
        collapsibleState: Collapsed,
      };
    case 'field':
      return createFieldRow(located, item.field);
    case 'entry':
      return createEntryRow(located, item.field, item.index);
    case 'problem': {
      const problem = located.problems[item.index];
      return (
        problem && {
          label: truncateToLine(problem.message, 200),
          iconPath: getProblemIcon([problem]),
          command: createGoToSourceCommand(problem.span),
        }
      );
    }
  }
}

/** The id is stable across edits, so that VS Code preserves the row's expansion and selection. */
function getRowId(item: AgentsItem): string {
  if (item.kind === 'group') return item.group;
  const { kind, tree, path } = item;
  return JSON.stringify([
    kind,
    formatTreeKey(tree),
    path,
    'field' in item && item.field,
    'index' in item && item.index,
  ]);
}

export function createTreeItem(item: AgentsItem, viewModel: AgentsViewModel): vscode.TreeItem {
  // VS Code may render the row of a deleted agent once more before it receives the change event.
  return { label: '', ...createRow(item, viewModel), id: getRowId(item) };
}

export function createTooltip(
  item: AgentsItem,
  viewModel: AgentsViewModel,
): vscode.MarkdownString | undefined {
  const located = item.kind === 'group' ? undefined : viewModel.locateAgent(item);
  if (!located) return undefined;
  if (item.kind === 'agent') return new vscode.MarkdownString(formatAgentMarkdown([located]));
  if (item.kind === 'field') {
    return new vscode.MarkdownString(
      `${formatFieldMarkdown(located, item.field)}\n\n---\n\n${formatHelpMarkdown(item.field)}`,
    );
  }
  const problem = item.kind === 'problem' ? located.problems[item.index] : undefined;
  return problem && new vscode.MarkdownString(`${escapeMarkdown(problem.message)} \`${problem.rule}\``);
}
