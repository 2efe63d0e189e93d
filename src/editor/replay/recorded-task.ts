import * as vscode from 'vscode';
import { loadRunEnvironment } from '../../environment/environment';
import type { TaskSource } from '../../run/api';
import { loadRecording } from '../../run/replay/recording';
import { prepareIsolatedRun } from '../../run/replay/workflows';
import { createRouteToNode } from '../../run/responders/isolated-run';
import { fetchEvent } from '../../trace/event-store';
import { assertNoMasks, Unmasker } from '../../trace/masking/unmasker';
import type { Instance } from '../../trace/span';
import { isSameTreeRef, type Tree } from '../../tree/model';
import type { TrackedRun } from '../history/tracked-run';
import { createLaunchPlan, type LaunchPlan } from '../launch/launcher';
import { logError } from '../log';
import { confirmRecordedProgram, createRecordingPlan, resolveRecording } from './resolve-recording';
import type { ReplayServices } from './services';

const MAX_SEARCHED_RUNS = 5;

/** Identifies the task of one instance in a run. */
export interface RecordedTask {
  run: TrackedRun;
  instance: Instance;
}

export async function readTaskAndAnswer({ run, instance }: RecordedTask) {
  await run.file.readNewEvents();
  const { startOrdinal, endOrdinal } = run.index.getInstanceSpan(instance);
  const end = fetchEvent(run.file, 'instanceEnd', endOrdinal);
  const task =
    fetchEvent(run.file, 'instanceStart', startOrdinal)?.task ??
    fetchEvent(run.file, 'turn', instance.firstTurn)?.text;
  return { task: task ?? '', answer: end?.error?.message ?? end?.text ?? '' };
}

/** Returns the distinct tasks of `node` in the most recent live or imported runs of `tree`. */
export async function findRecentTasks(
  { runs }: ReplayServices,
  tree: Tree,
  node: string,
): Promise<RecordedTask[]> {
  const storedRuns = runs.library.list().filter(({ mode }) => mode === 'live' || mode === 'imported');
  const otherRuns = storedRuns
    .filter(({ path }) => path !== runs.displayedRun?.path)
    .slice(0, MAX_SEARCHED_RUNS);
  const loadedRuns = await Promise.all(
    otherRuns.map(({ path }) => runs.loadRun(path).catch((error: unknown) => void logError(error))),
  );
  const tasks = new Map<string, RecordedTask>();
  for (const run of [runs.displayedRun, ...loadedRuns]) {
    if (!run?.tree || !isSameTreeRef(run.tree, tree.ref) || run.index.header?.mode === 'rehearsal') continue;
    for (const instance of run.index.instances.values()) {
      const { input } = run.index.getInstanceSpan(instance);
      if (instance.node === node && instance.modelCalls > 0 && input && !tasks.has(input))
        tasks.set(input, { run, instance });
    }
  }
  return [...tasks.values()];
}

export function planManualTask(
  { planner }: ReplayServices,
  tree: Tree,
  node: string,
  task: string,
  taskSource?: TaskSource,
): LaunchPlan {
  const plan = createLaunchPlan(tree, 'live', planner.createTarget(tree, task));
  return { ...plan, request: { ...plan.request, only: { route: createRouteToNode(node), taskSource } } };
}

/** Uses the recorded route if available. For an imported run or a traced program, uses the node's path. */
export async function planRecordedTask(
  services: ReplayServices,
  taskSource: RecordedTask,
): Promise<LaunchPlan | undefined> {
  const { run, instance } = taskSource;
  const { mode, program } = run.index.header ?? {};
  if (mode !== 'imported' && program && !program.args) {
    const opened = await resolveRecording(services, run.path);
    const request = prepareIsolatedRun(opened, instance.path);
    return (await confirmRecordedProgram(services, opened))
      ? createRecordingPlan(opened, request)
      : undefined;
  }
  const workspaceTree = run.tree && services.analysis.findTree(run.tree);
  if (!workspaceTree || !instance.node)
    throw new Error('This agent matches no subagent of a tree in this workspace.');
  const tree = await services.planner.pickRunnableTree({ tree: workspaceTree.ref });
  if (!tree) return undefined;
  const recordedTask = (await readTaskAndAnswer(taskSource)).task;
  const task = new Unmasker(loadRunEnvironment(tree.projectRoot).secrets).unmask(
    recordedTask ||
      (await vscode.window.showInputBox({ prompt: 'The task was not recorded in this run. Enter a task.' })),
  );
  assertNoMasks('The task', task);
  if (!task) return undefined;
  const recording = mode !== 'imported' && program ? await loadRecording(run.path) : undefined;
  return planManualTask(services, tree, instance.node, task, { recording, instance: instance.path });
}
