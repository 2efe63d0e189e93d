import * as vscode from 'vscode';
import { truncateToLine } from '../../common/truncate-to-line';
import { type ReplayOptions, type Run, STALE_CHOICES, type StaleResultPrompt } from '../../run/api';
import { RerunMetrics } from '../../run/replay/rerun-metrics';
import { STALE_CHOICE_TEXTS, STOP_EFFECT } from '../../run/replay/stale-choices';
import { prepareRerun } from '../../run/replay/workflows';
import { escapeLinks, showNotification } from '../notifications';
import { openComparison } from './compare';
import { createRecordingPlan, type ResolvedRecording } from './resolve-recording';
import type { ReplayServices } from './services';

const MAX_LISTED_CALLS = 12;
const STALE_TITLES: Record<StaleResultPrompt['about'], string> = {
  earlier: 'A live call may depend on side effects of replayed calls.',
  later: 'A recorded result may be out of date.',
};

async function promptForStaleChoice({ about, text, calls }: StaleResultPrompt) {
  const title = STALE_TITLES[about];
  const buttons = [
    ...STALE_CHOICES.map((choice) => ({ choice, ...STALE_CHOICE_TEXTS[about][choice] })),
    { choice: undefined, label: 'Stop', effect: STOP_EFFECT },
  ];
  const overflowLines =
    calls.length > MAX_LISTED_CALLS
      ? [`and ${calls.length - MAX_LISTED_CALLS} more, marked in the trace`]
      : [];
  const effects = buttons.map(({ label, effect }) => `“${label}” ${effect}`);
  const detail = escapeLinks(
    [text, '', ...calls.slice(0, MAX_LISTED_CALLS), ...overflowLines, '', ...effects].join('\n'),
  );
  const items = buttons.map(({ label, choice }) => ({ title: label, choice, isCloseAffordance: !choice }));
  return (await vscode.window.showWarningMessage(title, { modal: true, detail }, ...items))?.choice;
}

async function reportRerunResult(
  services: ReplayServices,
  source: ResolvedRecording,
  { getFallbackPlan }: ReturnType<typeof prepareRerun>,
  run: Run,
  path: string,
) {
  const savings = new RerunMetrics();
  run.onEvents((events) => {
    for (const event of events) savings.add(event);
  });
  const end = await run.ended;
  const fallbackPlan = getFallbackPlan(end);
  if (fallbackPlan) {
    await services.launcher.start(createRecordingPlan(source, fallbackPlan));
  } else if (end.status === 'completed') {
    const lines = savings.formatSummary().map((line) => truncateToLine(line, 300));
    await showNotification('info', lines.join(' '), {
      Compare: () => openComparison(services, source.recording.path, path),
    });
  }
}

/** Replays the steps that match the recording, or those before `from`, and executes the rest live. */
export async function startRerun(
  services: ReplayServices,
  source: ResolvedRecording,
  from?: ReplayOptions['from'],
) {
  const workflow = prepareRerun(source, { from, onStale: promptForStaleChoice });
  const detail = from
    ? 'What came before this step is answered from the recording. Everything from there on calls the real model and your real tools.'
    : 'Everything that still matches is answered from the recording. An agent that changed, and whatever depends on its new answer, calls the real model and your real tools.';
  const prompt = 'This may spend tokens and call tools.';
  if (!(await vscode.window.showWarningMessage(prompt, { modal: true, detail }, 'Re-run'))) return;
  await services.launcher.start({
    ...createRecordingPlan(source, workflow.plan),
    handledFailures: ['runInFull', 'staleState'],
    onStart: (run, path) => void reportRerunResult(services, source, workflow, run, path),
  });
}
