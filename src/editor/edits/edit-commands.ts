/** The editing commands of the Agents view's menus and of the palette. */
import * as vscode from 'vscode';
import * as z from 'zod';
import { type EditIntent, nodeRefSchema } from '../../tree/edit-intent';
import { FIELD, FIELDS, type FieldDefinition, type FieldId } from '../../tree/fields';
import { formatFieldValue } from '../../tree/format';
import { type ResolvedNode, resolveTree } from '../../tree/inherit';
import { getDeclaredValue } from '../../tree/inherit-fields';
import { fieldIdSchema, type Tree } from '../../tree/model';
import { getListItems } from '../../tree/values';
import type { Analysis } from '../analysis/analysis';
import type { CommandName } from '../command-names';
import { registerCommand, registerRowCommand } from '../commands';
import type { RunEdit } from '../edit-runner';
import { pickTree } from '../launch/pick-tree';
import { showNotification } from '../notifications';
import type { Selection } from '../selection';
import { promptForAttachment } from './attach-prompt';
import type { EditService } from './edit-service';
import { promptForFieldEdit } from './field-prompts';
import { promptForItem, promptForNewTool } from './item-prompts';
import { promptForText, showPicker } from './prompts';
import { showRejection } from './run-edit';

const commandArgumentSchema = nodeRefSchema.extend({
  field: fieldIdSchema.optional(),
  index: z.int().optional(),
});

interface EditTarget {
  tree: Tree;
  agent: ResolvedNode;
  path: string;
  field?: FieldId;
  index?: number;
}

type IntentPrompt = (target: EditTarget) => EditIntent | undefined | Promise<EditIntent | undefined>;

export function registerEditCommands(
  analysis: Analysis,
  selection: Selection,
  edits: EditService,
  runEdit: RunEdit,
) {
  async function resolveTarget(argument: unknown): Promise<EditTarget | undefined> {
    await analysis.waitUntilCurrent();
    const parsedArgument = commandArgumentSchema.safeParse(argument ?? selection.current).data;
    const tree =
      (parsedArgument && analysis.findTree(parsedArgument.tree)) ?? (await pickTree(analysis, selection));
    if (!tree) return undefined;
    const { byPath, nodes } = resolveTree(tree);
    const agent =
      (parsedArgument && byPath.get(parsedArgument.path)) ?? (await pickAgent('Which agent?', nodes));
    return agent && { ...parsedArgument, tree, agent, path: agent.path };
  }

  /** Returns false and shows the reason if `field` is read-only, so that no prompt is shown in vain. */
  async function canEdit({ tree, path }: EditTarget, field: FieldId): Promise<boolean> {
    const rejection = (await edits.getOptions({ tree: tree.ref, path })).readOnly[field];
    if (rejection) showRejection(rejection);
    return !rejection;
  }

  const commands: Partial<Record<CommandName, IntentPrompt>> = {
    addSubagent: async (target) =>
      (await canEdit(target, 'subagents')) ? promptForSubagent(target) : undefined,
    async renameAgent({ agent: { node }, path }) {
      const name = await promptForText(`Rename ${node.name}`, FIELD.name.help, { value: node.name });
      return name === undefined ? undefined : { kind: 'rename', path, name: name.trim() };
    },
    duplicateAgent: ({ path }) => ({ kind: 'duplicate', path }),
    deleteAgent: ({ path }) => ({ kind: 'remove', path }),
    moveAgentUp: (target) => createReorderIntent(target, -1),
    moveAgentDown: (target) => createReorderIntent(target, 1),
    async moveAgent({ tree, agent, path }) {
      const isInSubtree = (other?: ResolvedNode): boolean =>
        other === agent || (!!other && isInSubtree(other.parent));
      const parents = resolveTree(tree).nodes.filter(
        (other) => other !== agent.parent && !isInSubtree(other),
      );
      const parent = await pickAgent(`Move ${agent.node.name} under`, parents);
      return parent && { kind: 'move', path, parent: parent.path };
    },
    async editField(target) {
      const field = await resolveField(target, ({ id }) => id !== 'subagents');
      if (field === 'subagents') return commands.addSubagent?.(target);
      return field && (await canEdit(target, field))
        ? promptForFieldEdit(edits, target.tree, target.agent, field)
        : undefined;
    },
    async resetField(target) {
      const field = await resolveField(
        target,
        ({ id }) => getDeclaredValue(target.agent.node, id) !== undefined,
      );
      return field && { kind: 'reset', path: target.path, field };
    },
    async clearField(target) {
      const field = await resolveField(target, ({ type }) => type.kind === 'list');
      return field && { kind: 'clear', path: target.path, field };
    },
    async addTool({ tree, agent, path }) {
      const item = await promptForItem(edits, tree.ref, agent, 'tools', 'tool');
      return item && { kind: 'addItem', path, field: 'tools', item };
    },
    async newTool({ path }) {
      const item = await promptForNewTool();
      return item && { kind: 'addItem', path, field: 'tools', item };
    },
    removeItem({ agent, path, field, index = -1 }) {
      const item = field && getListItems(agent.fields[field].value)[index];
      return item && { kind: 'removeItem', path, field, name: item.name, index };
    },
  };

  return vscode.Disposable.from(
    ...(Object.entries(commands) as [CommandName, IntentPrompt][]).map(([name, promptForIntent]) =>
      registerRowCommand(name, async (argument?: unknown) => {
        const target = await resolveTarget(argument);
        const intent = target && (await promptForIntent(target));
        if (intent) await runEdit({ tree: target.tree.ref, intent });
      }),
    ),
    registerRowCommand('attachSubagent', async (argument?: unknown) => {
      const target = await resolveTarget(argument);
      const request = target && (await promptForAttachment(analysis.trees, target.tree, target.path));
      if (request) await runEdit(request);
    }),
    ...(['undo', 'redo'] as const).map((direction) =>
      registerCommand(`${direction}Edit`, async () => {
        const ref = selection.current?.tree ?? (await pickTree(analysis, selection))?.ref;
        if (ref && !edits.getHistoryLabels(ref)[direction])
          return void showNotification('info', `This tree has no edit to ${direction}.`);
        const rejection = ref && (await edits[direction](ref));
        if (rejection) showRejection(rejection);
      }),
    ),
  );
}

function pickAgent(title: string, agents: readonly ResolvedNode[]): Promise<ResolvedNode | undefined> {
  const declaredAgents = agents.filter(({ node }) => node.kind !== 'placeholder');
  return showPicker(
    title,
    declaredAgents.map((agent) => ({ label: agent.path || agent.node.name, getValue: () => agent })),
  );
}

async function resolveField(
  { field, agent }: EditTarget,
  isEligible: (field: FieldDefinition) => boolean,
): Promise<FieldId | undefined> {
  if (field) return field;
  const fields = FIELDS.filter(
    (candidate) => isEligible(candidate) && (agent.node.kind === 'agent' || !candidate.rootOnly),
  );
  const rows = fields.map(({ id }) => ({
    label: id,
    description: formatFieldValue(id, agent.fields[id].value),
    getValue: () => id,
  }));
  return showPicker(`Which field of ${agent.node.name}?`, rows);
}

async function promptForSubagent({ agent, path }: EditTarget): Promise<EditIntent | undefined> {
  const formatTitle = (step: number) => `Add a subagent to ${agent.node.name} (${step}/3)`;
  const name = await promptForText(formatTitle(1), `Name. ${FIELD.name.help}`);
  const description = name && (await promptForText(formatTitle(2), `Description. ${FIELD.description.help}`));
  const instructions =
    description && (await promptForText(formatTitle(3), 'Instructions. Its system prompt.'));
  return name && description && instructions
    ? { kind: 'add', path, name: name.trim(), description, instructions }
    : undefined;
}

function createReorderIntent({ agent, path }: EditTarget, offset: number): EditIntent {
  return { kind: 'reorder', path, index: Math.max((agent.parent?.children.indexOf(agent) ?? 0) + offset, 0) };
}
