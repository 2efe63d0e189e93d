import * as vscode from 'vscode';
import type { Json } from '../../common/exact-json';
import { stringifyJson } from '../../common/exact-json';
import { tryParseJson } from '../../common/json-or-text';
import type { RecordedStep } from '../../run/replay/recording';
import type { StepResult } from '../../run/responder';
import type { RunIndex } from '../../trace/run-index';
import { formatInstanceLabel, type SpanKind } from '../../trace/span';
import { formatSpanTitle } from '../../trace/span-text';
import { escapeIcons } from '../escape-icons';
import { chooseRun, finishRun, parseSpanArgument } from './choose-run';
import { getReplayOrigin } from './origins';
import { startRerun } from './rerun';
import { confirmRecordedProgram, resolveRecording } from './resolve-recording';
import type { ReplayServices } from './services';

const TITLE = 'Re-run from Here';
const EDITABLE_STEP_KINDS = new Set<SpanKind>(['model', 'tool', 'hook', 'approval']);

async function pickStep(index: RunIndex) {
  const items = [...index.steps]
    .filter(([, { kind }]) => EDITABLE_STEP_KINDS.has(kind))
    .map(([step, span]) => ({
      label: escapeIcons(formatSpanTitle(span)),
      description: escapeIcons(formatInstanceLabel(span.instance)),
      detail: escapeIcons([span.input, span.result].filter(Boolean).join(' → ')),
      step,
    }));
  const options = { title: TITLE, placeHolder: 'Which step?', matchOnDescription: true, matchOnDetail: true };
  return (await vscode.window.showQuickPick(items, options))?.step;
}

/** An input box is single-line, so a model's answer is also edited as a JSON string. */
async function promptForResult({ start, end }: RecordedStep): Promise<StepResult | undefined> {
  const isModelCall = start.kind === 'model';
  const answerText = end?.answer?.flatMap((part) => (part.type === 'text' ? part.text : [])).join('') ?? '';
  const isValid = (value?: Json) => (isModelCall ? typeof value === 'string' : value !== undefined);
  const input = await vscode.window.showInputBox({
    title: TITLE,
    prompt: isModelCall ? "The model's answer, in double quotes." : 'The result, as JSON.',
    value: stringifyJson(isModelCall ? answerText : (end?.output ?? null)),
    ignoreFocusOut: true,
    validateInput: (text) =>
      isValid(tryParseJson(text)) ? undefined : 'Write JSON. Text goes in double quotes: "some text".',
  });
  const value = input === undefined ? undefined : tryParseJson(input);
  if (value === undefined) return undefined;
  return isModelCall ? { answer: [{ type: 'text', text: String(value) }] } : { output: value };
}

export async function rerunFromHere(services: ReplayServices, argument: unknown) {
  const { runs } = services;
  const path = await chooseRun(runs, argument, TITLE);
  if (path === undefined) return;
  if (runs.library.find(getReplayOrigin(services, path))?.mode === 'rehearsal') {
    throw new Error('Cannot re-run from a rehearsal, because its answers are stubs. Select a live run.');
  }
  await finishRun(runs, path);
  const [source, { index }] = await Promise.all([resolveRecording(services, path), runs.loadRun(path)]);
  const span = parseSpanArgument(argument);
  const step = [...index.steps].find(([, { id }]) => id === span)?.[0] ?? (await pickStep(index));
  const recordedStep = source.recording.steps.get(step ?? '');
  if (step === undefined || !recordedStep || !(await confirmRecordedProgram(services, source))) return;

  const rerunOption = {
    label: '$(debug-restart-frame) Run This Step Again',
    detail: 'The following steps also run live.',
  };
  const editOption = {
    label: '$(edit) Change Its Result…',
    detail: 'The step is not run. What follows it is live.',
  };
  const selectedOption = EDITABLE_STEP_KINDS.has(recordedStep.start.kind)
    ? await vscode.window.showQuickPick([rerunOption, editOption], {
        title: `${TITLE}: ${escapeIcons(recordedStep.start.name)}`,
      })
    : rerunOption;
  const result = selectedOption === editOption ? await promptForResult(recordedStep) : undefined;
  if (selectedOption === rerunOption || result) await startRerun(services, source, { step, result });
}
