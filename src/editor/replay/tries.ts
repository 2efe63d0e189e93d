import type { TryViewModel } from '../../protocol/compare';
import { getInstanceMetrics } from '../../trace/compare/metrics';
import { formatInstanceLabel } from '../../trace/span';
import type { TrackedRun } from '../history/tracked-run';
import type { LaunchPlan } from '../launch/launcher';
import { ComparePage } from './compare-page';
import { type RecordedTask, readTaskAndAnswer } from './recorded-task';
import type { ReplayServices } from './services';

const MAX_TEXT_LENGTH = 20_000;
const truncateText = (text: string) =>
  text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}… (the trace has the rest)` : text;

/** Returns the result of an instance, with metrics that include its descendants. */
async function getInstanceOutcome(recordedTask: RecordedTask): Promise<Partial<TryViewModel>> {
  const { run, instance } = recordedTask;
  const metrics = getInstanceMetrics(run.index, instance);
  for (const { path, modelCalls, toolCalls } of run.index.instances.values()) {
    if (!path.startsWith(`${instance.path}/`)) continue;
    metrics.modelCalls += modelCalls;
    metrics.toolCalls += toolCalls;
  }
  const { tokens, cost, unpricedCalls, status } = run.index.getInstanceSpan(instance);
  return {
    model: instance.lastModelCall?.name ?? '',
    status: status === 'waiting' || status === 'blocked' ? 'running' : status,
    answer: truncateText((await readTaskAndAnswer(recordedTask)).answer),
    metrics: { ...metrics, tokens, cost, unpricedCalls },
  };
}

async function getTryOutcome(run: TrackedRun): Promise<Partial<TryViewModel>> {
  const { header, end, instances } = run.index;
  const instance = instances.get(['/root', ...(header?.only?.route ?? []).map(({ name }) => name)].join('/'));
  const outcome = instance && (await getInstanceOutcome({ run, instance }));
  return { ...outcome, status: run.status, answer: outcome?.answer || (end?.failure?.message ?? '') };
}

/**
 * Runs `plans` and displays the results beside the recorded answer. They run sequentially, since their tools
 * may have side effects. Closing the page, or a try that does not complete, cancels the rest.
 */
export async function runTries(
  services: ReplayServices,
  recordedTask: RecordedTask,
  plans: readonly LaunchPlan[],
) {
  const { launcher, runs } = services;
  const agent = formatInstanceLabel(recordedTask.instance);
  const task = truncateText((await readTaskAndAnswer(recordedTask)).task);
  const recordedColumn = {
    title: 'Recorded',
    model: '',
    answer: '',
    ...(await getInstanceOutcome(recordedTask)),
  };
  const tries = plans.map((plan, index) => {
    const viewModel: TryViewModel = {
      title: `Try ${index + 1}`,
      model: plan.request.only?.model ?? '',
      answer: '',
    };
    return { plan, viewModel };
  });
  const paths = [recordedTask.run.path];
  const page = new ComparePage(services, `Tries of ${agent}`, {
    getView: () => ({
      kind: 'tries',
      agent,
      task,
      tries: [recordedColumn, ...tries.map(({ viewModel }) => viewModel)],
    }),
    getRunPath: (column) => paths[column],
  });
  for (const { plan, viewModel } of tries) {
    const process = page.isClosed ? undefined : await launcher.start(plan);
    const run = process && [...runs.activeRuns.values()].find((activeRun) => activeRun.process === process);
    if (!process || !run) break;
    paths.push(run.path);
    viewModel.status = 'running';
    page.render();
    const { status } = await process.ended;
    Object.assign(viewModel, await getTryOutcome(run));
    if (status !== 'completed') break;
  }
  for (const { viewModel } of tries) viewModel.status ??= 'stopped';
  page.render();
}
