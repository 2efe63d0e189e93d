/** Turns an edit request into text edits, a prompt or a rejection. */

import { formatCount } from '../common/format-count';
import { truncateToLine } from '../common/truncate-to-line';
import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import { diffText } from '../python/edit/text-diff';
import { getBasename } from '../python/files';
import { LineIndex, type OffsetSpan } from '../python/span';
import type { EditRequest } from '../tree/edit-intent';
import { computeImpact } from './impact';
import { getIntentSteps } from './intent-steps';
import { getPreserveSettingsSteps } from './keep-settings';
import { inheritsItems } from './list-fields';
import type { EditChoice, EditLocation, EditPlan, EditRejection, ReadyPlan } from './plan';
import { parseFieldId } from './set-field';
import { type EditProject, TreeSnapshot } from './snapshot';
import { createInitialSolution, type EditSolution, rejectNewErrors, solveIsolated, solveStep } from './solve';

export function planEdit(project: EditProject, request: EditRequest): EditPlan {
  const plan = catchRejection(() =>
    planWithConfirmation(TreeSnapshot.create(project, request.tree), request),
  );
  return plan instanceof EditRejectedError ? toEditRejection(project, plan) : plan;
}

export function toEditRejection(
  { analyser }: EditProject,
  { message, location }: EditRejectedError,
): EditRejection {
  return {
    kind: 'refused',
    reason: message,
    at: location && toEditLocation(analyser.readText(location.file), location),
  };
}

function toEditLocation(
  text: string | undefined,
  { file, start }: Pick<OffsetSpan, 'file' | 'start'>,
): EditLocation {
  return { file, line: new LineIndex(text ?? '').getPosition(start).line };
}

type ChoiceOption = EditChoice['options'][number];

function planWithConfirmation(snapshot: TreeSnapshot, request: EditRequest): EditPlan {
  const { intent, confirmed } = request;
  const { node } = snapshot.getAgent(intent.path);
  const name = truncateToLine(node.name, 40);

  if (
    intent.kind === 'addItem' &&
    intent.keepInherited === undefined &&
    inheritsItems(snapshot.getAgent(intent.path), parseFieldId(intent.field))
  ) {
    const options = [
      createChoiceOptions(snapshot, "Keep the parent's and add", {
        ...request,
        intent: { ...intent, keepInherited: true },
      }),
      createChoiceOptions(snapshot, "Replace the parent's", {
        ...request,
        intent: { ...intent, keepInherited: false },
      }),
    ].flat();
    const promptText = `${name} inherits its ${intent.field}, and a list of its own replaces them.`;
    if (options.length > 0) return { kind: 'choice', question: promptText, options };
  }

  const plan = planChange(snapshot, request);
  if (plan.kind !== 'ready' || confirmed) return plan;
  const createConfirmOption = (label: string) => ({
    label,
    request: { ...request, confirmed: true },
    impact: plan.impact,
  });
  if (intent.kind === 'move' && plan.impact.length > 0) {
    const preservingRequest = { ...request, intent: { ...intent, keepSettings: true } };
    const options = intent.keepSettings
      ? []
      : createChoiceOptions(snapshot, 'Move and keep its settings', preservingRequest);
    const promptText = `Moving ${name} changes the settings of ${formatCount(plan.impact.length, 'agent')}.`;
    return { kind: 'choice', question: promptText, options: [createConfirmOption('Move'), ...options] };
  }
  if ('field' in intent && intent.field === 'subagents' && node.children.length > 0) {
    const promptText = `This takes away the ${formatCount(node.children.length, 'subagent')} that ${name} has now.`;
    return { kind: 'choice', question: promptText, options: [createConfirmOption('Apply')] };
  }
  const inheritorCount = plan.impact.filter(({ path }) => path !== plan.select).length;
  if (inheritorCount === 0) return plan;
  return {
    kind: 'choice',
    question: `This also changes the settings of ${formatCount(inheritorCount, 'other agent')}.`,
    options: [createConfirmOption('Apply')],
  };
}

/** Returns no option if `request` would be rejected. */
function createChoiceOptions(snapshot: TreeSnapshot, label: string, request: EditRequest): ChoiceOption[] {
  const plan = catchRejection(() => planChange(snapshot, request));
  if (plan instanceof EditRejectedError) return [];
  return [
    { label, request: { ...request, confirmed: true }, impact: plan.kind === 'ready' ? plan.impact : [] },
  ];
}

function planChange(snapshot: TreeSnapshot, request: EditRequest): ReadyPlan | EditChoice {
  const { intent, scope } = request;
  const { label, step, followUp } = getIntentSteps(snapshot, intent);
  const validateSolution = (solution: EditSolution) =>
    rejectNewErrors(snapshot, followUp ? solveIsolated(solution, followUp(solution.select)) : solution);
  const start =
    intent.kind === 'move' && intent.keepSettings
      ? preserveSettings(snapshot, intent.path, step)
      : createInitialSolution(snapshot);
  const { isolated, shared, rejection } = solveStep(start, step, { scope, validate: validateSolution });

  const chosen = scope === 'all' ? (shared ?? isolated) : scope === 'one' || !shared ? isolated : undefined;
  if (chosen) return createReadyPlan(snapshot, label, chosen);
  if (!shared)
    throw (
      rejection ??
      new EditRejectedError('No safe edit was found for this code.', snapshot.getAgent(intent.path).node.span)
    );
  const sharing = formatSharingMessage(snapshot, shared);
  if (scope === 'one')
    throw new EditRejectedError(`${sharing.sentence} It cannot be changed for one alone.`, sharing.location);
  const createScopeOption = (text: string, solution: EditSolution, chosenScope: 'all' | 'one') => ({
    label: text,
    request: { ...request, scope: chosenScope, confirmed: intent.kind !== 'move' || request.confirmed },
    impact: computeImpact(snapshot.tree, solution),
  });
  const sharedOption = createScopeOption(
    shared.sharedAgentCount > 0 ? `Change all ${shared.sharedAgentCount + 1}` : 'Change it everywhere',
    shared,
    'all',
  );
  return {
    kind: 'choice',
    question: sharing.sentence,
    options: isolated ? [createScopeOption('Only this one', isolated, 'one'), sharedOption] : [sharedOption],
  };
}

/** A setting that cannot be declared on the agent is skipped, and is reported in the impact. */
function preserveSettings(
  snapshot: TreeSnapshot,
  path: string,
  move: Parameters<typeof solveStep>[1],
): EditSolution {
  const start = createInitialSolution(snapshot);
  const { isolated, shared } = solveStep(start, move, {});
  const moved = isolated ?? shared;
  const steps = moved
    ? getPreserveSettingsSteps(snapshot.getAgent(path), moved.snapshot.getAgent(moved.select))
    : [];
  return steps.reduce((solution, step) => {
    const next = catchRejection(() => solveIsolated(solution, step));
    return next instanceof EditRejectedError ? solution : next;
  }, start);
}

function formatSharingMessage(
  before: TreeSnapshot,
  shared: EditSolution,
): { sentence: string; location?: OffsetSpan } {
  const change = computeFileChanges(before, shared)[0];
  const edit = change?.edits.at(-1);
  const location = change && edit && { file: change.file, start: edit.start, end: edit.end };
  const formatLocation = (span: OffsetSpan) =>
    `${getBasename(span.file)}${span.file.endsWith('.py') ? `, line ${toEditLocation(before.read(span.file), span).line + 1}` : ''}`;
  const locationText = location ? ` (${formatLocation(location)})` : '';
  if (shared.sharedAgentCount > 0 || !shared.otherReference)
    return {
      sentence: `${formatCount(shared.sharedAgentCount + 1, 'agent')} share this code${locationText}.`,
      location,
    };
  return {
    sentence: `This value${locationText} is also used in ${formatLocation(shared.otherReference)}.`,
    location,
  };
}

function computeFileChanges(before: TreeSnapshot, { snapshot }: EditSolution) {
  return [...snapshot.texts].flatMap(([file, text]) => {
    const old = before.read(file) ?? '';
    return old === text ? [] : { file, before: old, edits: diffText(old, text) };
  });
}

function createReadyPlan(before: TreeSnapshot, label: string, solution: EditSolution): ReadyPlan {
  const { snapshot, select, placeholder } = solution;
  const text = placeholder && snapshot.read(placeholder.file);
  const reveal =
    placeholder && text
      ? toEditLocation(text, { file: placeholder.file, start: text.indexOf(placeholder.text) })
      : undefined;
  return {
    kind: 'ready',
    label,
    select,
    changes: computeFileChanges(before, solution),
    impact: computeImpact(before.tree, solution),
    reveal,
  };
}
