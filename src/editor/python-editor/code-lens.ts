import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';
import { getStaleMessages } from '../../tree/format';
import { isUnattached } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import type { CommandName } from '../command-names';
import { getCommandId } from '../commands';
import { escapeIcons } from '../escape-icons';
import { getSetting } from '../settings';
import { type AgentDeclaration, getDeclarations } from './declarations';
import { formatAgentPath, type NodeOccurrence } from './field-hover';
import type { LensViewport } from './lens-viewport';

const MAX_GRAPH_LENSES = 4;
const MAX_RUN_CHOICES = 50;

function createShowInGraphCommand({ tree, agent }: NodeOccurrence, title: string): vscode.Command {
  return { title, command: getCommandId('openGraph'), arguments: [{ tree: tree.ref, path: agent.path }] };
}

function createRootCommands(occurrence: NodeOccurrence, hasUnknowns = false): vscode.Command[] {
  const { tree } = occurrence;
  const createTreeCommand = (title: string, name: CommandName) => ({
    title,
    command: getCommandId(name),
    arguments: [{ tree: tree.ref }],
  });
  const runCommands = [
    createTreeCommand('$(play) Rehearse', 'rehearse'),
    createTreeCommand('Run', 'run'),
    createTreeCommand('Debug', 'debug'),
  ];
  const stale = getStaleMessages(tree);
  const isResolvable = tree.importable && !tree.stale && vscode.workspace.isTrusted && hasUnknowns;
  return [
    ...(tree.importable ? runCommands : []),
    createShowInGraphCommand(occurrence, 'Show in graph'),
    ...(isResolvable ? [createTreeCommand('Resolve by running', 'resolveByRunning')] : []),
    ...(stale ? [{ title: `$(${stale.icon}) ${stale.title}`, command: '' }] : []),
  ];
}

/** The command prompts for the node if there are several. */
function createRunAloneCommands(occurrences: readonly NodeOccurrence[]): vscode.Command[] {
  const nodes = occurrences
    .filter(({ tree }) => tree.importable && !isUnattached(tree))
    .slice(0, MAX_RUN_CHOICES)
    .map(({ tree, agent }) => ({ tree: tree.ref, path: agent.path }));
  return nodes.length > 0
    ? [{ title: 'Run alone', command: getCommandId('runAlone'), arguments: nodes }]
    : [];
}

function createGraphCommands(occurrences: AgentDeclaration['occurrences']): vscode.Command[] {
  const [first] = occurrences;
  if (occurrences.length === 1) {
    return [
      createShowInGraphCommand(
        first,
        isUnattached(first.tree) ? 'Unattached: show in graph' : 'Show in graph',
      ),
    ];
  }
  if (occurrences.length > MAX_GRAPH_LENSES) {
    return [createShowInGraphCommand(first, `Show in graph (${occurrences.length} nodes)`)];
  }
  const haveSameName = occurrences.every(({ agent }) => agent.node.name === first.agent.node.name);
  const getLabel = ({ agent: { node, parent } }: NodeOccurrence) =>
    haveSameName && parent ? `under ${parent.node.name}` : node.name;
  const hasDuplicateLabels = new Set(occurrences.map(getLabel)).size < occurrences.length;
  return occurrences.map((occurrence) => {
    const label = hasDuplicateLabels ? formatAgentPath(occurrence.agent) : getLabel(occurrence);
    return createShowInGraphCommand(occurrence, `Show ${escapeIcons(truncateToLine(label, 60))}`);
  });
}

/** `command` is set only when the lens is resolved, since each command costs a registration in the host. */
class LazyLens extends vscode.CodeLens {
  constructor(
    line: number,
    readonly pendingCommand: vscode.Command,
  ) {
    super(new vscode.Range(line, 0, line, 0));
  }
}

export function createCodeLensProvider(
  analysis: Analysis,
  viewport: LensViewport,
  onDidChangeCodeLenses: vscode.Event<void>,
): vscode.CodeLensProvider<LazyLens> {
  return {
    onDidChangeCodeLenses,
    async provideCodeLenses(document) {
      if (!getSetting('codeLens', document)) return [];
      const declarations = await getDeclarations(analysis, document);
      const isNearViewport = viewport.createLineFilter(document);
      return declarations
        .filter(
          ({ span }, index) => isNearViewport(span.line) && span.line !== declarations[index - 1]?.span.line,
        )
        .flatMap(({ span, occurrences }) => {
          const [first] = occurrences;
          const commands =
            first.agent.node.kind === 'agent'
              ? createRootCommands(first, analysis.getReceivedTree(first.tree.ref)?.hasUnknowns)
              : [...createRunAloneCommands(occurrences), ...createGraphCommands(occurrences)];
          return commands.map((command) => new LazyLens(span.line, command));
        });
    },
    resolveCodeLens(lens) {
      lens.command = lens.pendingCommand;
      return lens;
    },
  };
}
