import * as vscode from 'vscode';
import * as z from 'zod';
import { REHEARSAL_MESSAGE } from '../../run/api';
import { withSubagentModel } from '../../run/replay/workflows';
import { formatInstanceLabel } from '../../trace/span';
import { resolveTree } from '../../tree/inherit';
import { type Tree, treeRefSchema } from '../../tree/model';
import { getAccountChoices } from '../account/account-choices';
import { escapeIcons } from '../escape-icons';
import type { LaunchPlan } from '../launch/launcher';
import { MessagePrompt } from '../launch/message-prompt';
import { describeRun, parseRunPathArgument, parseSpanArgument } from './choose-run';
import { findRecentTasks, planManualTask, planRecordedTask, type RecordedTask } from './recorded-task';
import { debugTree } from './replay';
import type { ReplayServices } from './services';
import { runTries } from './tries';

const nodeRefSchema = z.object({ tree: treeRefSchema, path: z.string() });
const MAX_TRIES = 10;
const LIVE_DESCRIPTION = 'real model, real tools';
const RECORDED_DESCRIPTION = 'real model; asks before a new tool call';
const REHEARSAL_DESCRIPTION = 'free, with no key';

type RunOption = vscode.QuickPickItem & { execute?(): unknown };

async function showRunOptions(agent: string, runOptions: (RunOption | false)[]) {
  const items = runOptions.filter((option) => option !== false);
  const options = {
    title: escapeIcons(`Run ${agent} Alone`),
    placeHolder: 'Its ancestors make no model call.',
  };
  await (await vscode.window.showQuickPick(items, options))?.execute?.();
}

const toRehearsalPlan = (plan: LaunchPlan): LaunchPlan => ({
  ...plan,
  request: { ...plan.request, mode: 'rehearsal' },
});

async function promptForTryCount() {
  const input = await vscode.window.showInputBox({
    title: 'Try Several Times',
    prompt:
      'How many times? Each try calls the real model. Tool calls that match the recording are not repeated.',
    value: '3',
    validateInput: (text) =>
      /^\d+$/.test(text.trim()) && +text >= 1 && +text <= MAX_TRIES
        ? undefined
        : `Enter an integer from 1 to ${MAX_TRIES}.`,
  });
  return Number(input ?? 0);
}

async function promptForModel({ runs }: ReplayServices) {
  const title = 'Try Another Model';
  const accountModels = (await getAccountChoices('model')).map(({ value, detail }) => ({
    label: value,
    description: detail,
  }));
  const modelItems =
    accountModels.length > 0 ? accountModels : Object.keys(runs.prices).map((label) => ({ label }));
  const customItem = { label: '$(edit) Another…', alwaysShow: true };
  const picked = await vscode.window.showQuickPick([...modelItems, customItem], { title });
  if (picked !== customItem) return picked?.label;
  return (await vscode.window.showInputBox({ title, prompt: "The model's id." }))?.trim();
}

/**
 * Runs one subagent in isolation with its inherited settings, on a task that the user enters or a recorded
 * task.
 */
export class RunAloneCommand {
  private readonly taskPrompt: MessagePrompt;

  constructor(private readonly services: ReplayServices) {
    this.taskPrompt = new MessagePrompt(services.context.workspaceState);
  }

  /** `args` is either one trace row or the candidate nodes. */
  async run(args: unknown[]) {
    const { runs, planner } = this.services;
    const [path, span] = [parseRunPathArgument(args[0]), parseSpanArgument(args[0])];
    if (path !== undefined && span !== undefined) {
      const run =
        runs.displayedRun && runs.displayedRun.path === path ? runs.displayedRun : await runs.loadRun(path);
      const instance = run.index.spans[span]?.instance;
      if (!instance?.parent) throw new Error('Only a subagent can run alone.');
      return this.runFromRecording({ run, instance });
    }
    const selectedNode = await this.pickNode(
      args.flatMap((argument) => nodeRefSchema.safeParse(argument).data ?? []),
    );
    if (selectedNode === null) return;
    const tree = await planner.pickRunnableTree(selectedNode);
    const node = tree && (selectedNode?.path || (await this.pickSubagent(tree)));
    if (tree && node) await this.runFromNode(tree, node);
  }

  /** Returns null if the user cancels, and undefined if `nodes` is empty. */
  private async pickNode(nodes: z.infer<typeof nodeRefSchema>[]) {
    if (nodes.length < 2) return nodes[0];
    const items = nodes.map((node) => ({
      label: escapeIcons(node.path),
      description: node.tree.variable,
      node,
    }));
    return (
      (
        await vscode.window.showQuickPick(items, {
          placeHolder: 'This declaration is used at several nodes. Select the node to run.',
        })
      )?.node ?? null
    );
  }

  private async pickSubagent(tree: Tree) {
    const selected = this.services.selection.current?.path;
    const items = [...resolveTree(tree).byPath.values()]
      .filter(({ parent, node }) => parent && node.kind !== 'placeholder')
      .map(({ path }) => ({ label: escapeIcons(path), path }))
      .sort((a, b) => Number(b.path === selected) - Number(a.path === selected));
    if (items.length === 0) throw new Error(`${tree.root.name} has no subagent.`);
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which subagent?' }))?.path;
  }

  private async runFromNode(tree: Tree, node: string) {
    const { services, taskPrompt } = this;
    // Each node has recent tasks of its own.
    const storageRef = { ...tree.ref, variable: `${tree.ref.variable}/${node}` };
    const promptForTask = async (onTask: (task: string) => unknown) => {
      const hint = 'Its task. This calls the real model and your real tools.';
      const task = await taskPrompt.promptForMessage(storageRef, escapeIcons(`Run ${node} Alone`), hint);
      if (task !== undefined) await onTask(task);
    };
    const createPlan = (task: string) => {
      const taskPlan = planManualTask(services, tree, node, task);
      const sessionInputs = taskPrompt.getSessionInputs(storageRef);
      if (sessionInputs) Object.assign(taskPlan.request.target, { sessionInputs });
      return taskPlan;
    };
    const startDebugging = (message: string, rehearse: boolean) =>
      debugTree(tree, `${node} alone`, { only: node, message, rehearse });
    const lastTask = taskPrompt.getLastMessage(storageRef) ?? REHEARSAL_MESSAGE;
    const { launcher } = services;
    const recordedTasks = await findRecentTasks(services, tree, node);
    await showRunOptions(node, [
      {
        label: '$(play) Run…',
        description: LIVE_DESCRIPTION,
        execute: () => promptForTask((task) => launcher.start(createPlan(task))),
      },
      {
        label: '$(beaker) Rehearse',
        description: REHEARSAL_DESCRIPTION,
        execute: () => launcher.start(toRehearsalPlan(createPlan(lastTask))),
      },
      {
        label: '$(debug-alt) Debug…',
        description: LIVE_DESCRIPTION,
        execute: () => promptForTask((task) => startDebugging(task, false)),
      },
      {
        label: '$(debug-alt) Debug a Rehearsal',
        description: REHEARSAL_DESCRIPTION,
        execute: () => startDebugging(lastTask, true),
      },
      { label: 'on a recorded task', kind: vscode.QuickPickItemKind.Separator },
      ...recordedTasks.map((task) => ({
        label: `$(history) ${escapeIcons(task.run.index.getInstanceSpan(task.instance).input)}`,
        description: describeRun(task.run.label),
        execute: () => this.runFromRecording(task),
      })),
    ]);
  }

  private async runFromRecording(recordedTask: RecordedTask) {
    const { services } = this;
    const { run, instance } = recordedTask;
    const plan = await planRecordedTask(services, recordedTask);
    if (!plan) return;
    const { only, target } = plan.request;
    const trySeveralTimes = async () => {
      const tryCount = await promptForTryCount();
      if (tryCount > 0) await runTries(services, recordedTask, Array(tryCount).fill(plan));
    };
    const tryOtherModel = async () => {
      const model = await promptForModel(services);
      const request = withSubagentModel(plan.request, model);
      if (model) await runTries(services, recordedTask, [{ ...plan, request }]);
    };
    const tree = instance.node && run.tree && services.analysis.findTree(run.tree);
    const startDebugging = async () => {
      const message = target.kind === 'agent' ? target.message : undefined;
      const launchAttributes = only?.taskSource?.recording
        ? { replay: run.path, only: instance.path }
        : { only: instance.node, message, confirmToolCalls: true };
      if (tree) await debugTree(tree, `${instance.node} alone`, { ...launchAttributes, rehearse: false });
    };
    const runOptions = [
      {
        label: '$(play) Try Once',
        description: RECORDED_DESCRIPTION,
        execute: () => runTries(services, recordedTask, [plan]),
      },
      { label: '$(run-all) Try Several Times…', description: RECORDED_DESCRIPTION, execute: trySeveralTimes },
      {
        label: '$(arrow-swap) Try Another Model…',
        description: RECORDED_DESCRIPTION,
        execute: tryOtherModel,
      },
      {
        label: '$(beaker) Rehearse',
        description: REHEARSAL_DESCRIPTION,
        execute: () => services.launcher.start(toRehearsalPlan(plan)),
      },
      Boolean(tree) && {
        label: '$(debug-alt) Debug',
        description: RECORDED_DESCRIPTION,
        execute: startDebugging,
      },
    ];
    await showRunOptions(formatInstanceLabel(instance), runOptions);
  }
}
