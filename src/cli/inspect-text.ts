import { styleText } from 'node:util';
import { truncateToLine } from '../common/truncate-to-line';
import { getRelativePath } from '../project/paths';
import { FIELDS, type FieldDefinition } from '../tree/fields';
import {
  FIELD_STATE_DISPLAY,
  formatCaveat,
  formatFieldState,
  formatFieldValue,
  formatItems,
} from '../tree/format';
import {
  diffInheritedItems,
  isActingAsUser,
  isDefinedLocally,
  type ResolvedNode,
  type ResolvedTree,
  resolveTree,
} from '../tree/inherit';
import type { FieldState } from '../tree/inherit-fields';
import { isUnattached, type Tree } from '../tree/model';
import { getDeclaredText, getListItems } from '../tree/values';

type Style = Parameters<typeof styleText>[0];

const COLOURS: Record<FieldState, Style> = {
  set: 'blue',
  overridden: 'yellow',
  cleared: 'magenta',
  dropped: 'red',
  unknown: 'cyan',
  inherited: 'dim',
  default: 'dim',
};
const VALUE_WIDTH = 44;

const hasColours = process.stdout.isTTY && process.stdout.hasColors();
const applyStyle = (style: Style, text: string) => (hasColours ? styleText(style, text) : text);

/**
 * The text output of `inspect`. Without `showAll`, an agent lists only its own fields, its model and its
 * lists.
 */
export function formatInspection(trees: readonly Tree[], baseDirectory: string, showAll: boolean): string {
  if (trees.length === 0)
    return `No agent written with Mistral's Agents SDK was found in ${baseDirectory}.\n`;
  return trees.map((tree) => formatTree(tree, baseDirectory, showAll)).join('\n');
}

function formatTree(tree: Tree, baseDirectory: string, showAll: boolean): string {
  const resolvedTree = resolveTree(tree);
  const agentCount = resolvedTree.nodes.filter(({ node }) => node.kind !== 'placeholder').length;
  const notes = [
    `${agentCount} agent${agentCount === 1 ? '' : 's'}${agentCount < resolvedTree.nodes.length ? ' or more' : ''}`,
    tree.entryPoint && 'entry point',
    isUnattached(tree) && 'no tree uses it',
    tree.testFile && 'test',
    tree.stale && 'incomplete: a file cannot be read in full',
  ];
  const title = truncateToLine(`${getRelativePath(baseDirectory, tree.ref.file)}:${tree.ref.variable}`, 200);
  const lines = [`${applyStyle('bold', title)}  ${applyStyle('dim', notes.filter(Boolean).join(' · '))}`, ''];
  const visitAgent = (agent: ResolvedNode, branch: string, indent: string) => {
    const rowPrefix = indent + (agent.children.length > 0 ? '│  ' : '   ');
    lines.push(applyStyle('dim', branch) + formatHeading(agent, baseDirectory));
    for (const row of formatRows(agent, resolvedTree, showAll))
      lines.push(applyStyle('dim', rowPrefix) + row);
    for (const child of agent.children) {
      const isLast = child === agent.children.at(-1);
      lines.push(applyStyle('dim', `${indent}│`));
      visitAgent(child, `${indent}${isLast ? '└─ ' : '├─ '}`, `${indent}${isLast ? '   ' : '│  '}`);
    }
  };
  visitAgent(resolvedTree.root, '', '');
  return `${lines.join('\n')}\n`;
}

function formatHeading(agent: ResolvedNode, baseDirectory: string): string {
  const { name, span, kind } = agent.node;
  const location = truncateToLine(`${getRelativePath(baseDirectory, span.file)}:${span.line + 1}`, 200);
  const flags = [
    agent.exceedsMaxDepth && 'out of reach: deeper than max_depth',
    isActingAsUser(agent) && 'acts as the user',
  ];
  const title = applyStyle(
    'bold',
    kind === 'placeholder' ? `? ${truncateToLine(name)}` : truncateToLine(name),
  );
  return [
    title,
    applyStyle('dim', location),
    ...flags.flatMap((flag) => (flag ? applyStyle('yellow', flag) : [])),
  ].join('  ');
}

function formatRows(agent: ResolvedNode, tree: ResolvedTree, showAll: boolean): string[] {
  const { node, fields } = agent;
  const caveat = node.unknown && formatCaveat(node.unknown.value);
  if (node.kind === 'placeholder') return [applyStyle('cyan', `More subagents may be here. ${caveat}`)];

  const isDisplayed = ({ id, type, group }: FieldDefinition) => {
    const { state, value, cause } = fields[id];
    if (group === 'identity')
      return id === 'instructions' && (showAll || value.kind === 'unknown') && state === 'set';
    if (showAll) return true;
    if (state === 'unknown' && !cause && !node.declaredFields[id]) return false;
    // The tree diagram already shows a node's own children.
    if (id === 'subagents' && (state === 'set' || state === 'overridden')) return false;
    return (
      id === 'model' ||
      isDefinedLocally(agent, id) ||
      (type.kind === 'list' && getListItems(value).length > 0)
    );
  };
  const displayedFields = FIELDS.filter(isDisplayed).map(({ id }) => ({
    id,
    text: formatFieldValue(id, fields[id].value, VALUE_WIDTH),
  }));
  const idWidth = Math.max(...displayedFields.map(({ id }) => id.length));
  const valueWidth = Math.max(...displayedFields.map(({ text }) => text.length));
  const table = displayedFields.map(({ id, text }) => {
    const field = fields[id];
    const { gained, lost } = diffInheritedItems(field);
    const changes = [
      gained.length > 0 && `gains ${formatItems(gained, 30)}`,
      lost.length > 0 && `loses ${formatItems(lost, 30)}`,
    ];
    const isListChange = field.state === 'overridden' && changes.some(Boolean);
    const state = isListChange
      ? `overridden, ${changes.filter(Boolean).join('; ')}`
      : formatFieldState(id, field, tree);
    const note = field.state === 'inherited' ? undefined : formatCaveat(field.value);
    const colour = COLOURS[field.state];
    return `${applyStyle(colour, FIELD_STATE_DISPLAY[field.state].mark)} ${id.padEnd(idWidth)}  ${text.padEnd(valueWidth)}  ${applyStyle(colour, state)}${note ? applyStyle('cyan', `. ${note}`) : ''}`;
  });
  const description = getDeclaredText(node, 'description');
  return [
    ...(description ? [applyStyle('italic', truncateToLine(description, 100))] : []),
    ...table,
    ...(node.unknown
      ? [
          applyStyle(
            'cyan',
            `? **${truncateToLine(node.unknown.value.expression)} may set any other field. ${caveat}`,
          ),
        ]
      : []),
  ];
}
