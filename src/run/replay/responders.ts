import { toProjectPath } from '../../project/paths';
import { TextComparator } from '../../trace/compare/text-comparator';
import type { SecretStore } from '../../trace/masking/secret-store';
import { Unmasker } from '../../trace/masking/unmasker';
import type { ReplayOptions, RunRequest } from '../api';
import type { StartedStep } from '../responder';
import type { IsolatedRunResponder } from '../responders/isolated-run';
import { ChangeDetector, isManuallyEntered, type StaleReason } from './change-detector';
import { GeneratedIdMapper } from './generated-id-mapper';
import { MaskedPrograms } from './masked-programs';
import { findMaskedResultReason } from './masked-results';
import { ModelRequestIndex } from './model-request-index';
import type { RecordedStep } from './recording';
import { RecordingComparator } from './recording-comparator';
import { ReplayResponder } from './replay-responder';
import { ResultOverride } from './result-override';
import { ResultVerifier } from './result-verifier';
import { StaleStateGuard } from './stale-state-guard';

/** Its result is the subagents' descriptions, which an agent learns in no other way. */
const LIST_CONFIGS = 'agents.list_configs';
/** Puts a long result into the sandbox, where a live call may look for it. */
const SAVE_RESULT = 'filesystem';

/** Whether `--real-tools` executes `step`. A hook is executed only so that a change to it can be accepted. */
function isRealTool(step: StartedStep, recordedStep: RecordedStep, reason: StaleReason | undefined) {
  if (recordedStep.answeredByApp || isManuallyEntered(recordedStep)) return false;
  return step.origin === 'python' || (step.kind === 'hook' && reason?.kind === 'changed');
}

/**
 * `resultProviders` replay the steps that match the recording. `guards` come last, and so see only live
 * steps.
 */
export function createReplayResponders(
  request: RunRequest,
  { from, onStale, ...options }: ReplayOptions,
  secrets: SecretStore,
  isolation?: IsolatedRunResponder,
) {
  const { test } = request;
  const recording = from ? options.recording.truncateAtStep(from.step) : options.recording;
  const targetStep = from && recording.steps.get(from.step);
  const requests = new ModelRequestIndex();
  const root = toProjectPath(request.projectRoot);
  const idMapper = new GeneratedIdMapper(options.recording.end?.freshIds);
  const unmasker = new Unmasker(secrets);
  const textComparator = new TextComparator(secrets, test?.ignore, idMapper);
  textComparator.addMovedDirectory(recording.header.program?.root, root);
  const staleGuard = new StaleStateGuard(onStale, request.tools);
  const isStrict = request.mode === 'replay';
  const verifier = new ResultVerifier(isStrict);
  const changeDetector = new ChangeDetector(options.recording, request.projectRoot);
  const findStaleReason = (step: StartedStep, recordedStep: RecordedStep) =>
    changeDetector.findStaleReason(step, recordedStep) ??
    // A strict replay passes no result to a live call, so a mask is harmless.
    (isStrict ? undefined : findMaskedResultReason(unmasker, recordedStep));
  /** A stub that was given again has the value that the recording masked. */
  const replacesMaskedStub = (step: StartedStep, recordedStep: RecordedStep) => {
    const stub = step.kind === 'tool' ? request.tools?.[step.name] : undefined;
    return stub?.mode === 'return' && !stub.isMasked && !!findMaskedResultReason(unmasker, recordedStep);
  };
  const comparator = new RecordingComparator(
    textComparator,
    recording.requests,
    requests,
    recording.header.exactIntegers,
  );
  const override =
    targetStep &&
    from.result &&
    new ResultOverride(options.recording, targetStep.start, from.result, comparator);
  const replayResponder = new ReplayResponder({
    recording,
    requests,
    textComparator,
    maskedPrograms: isStrict && !test?.realTools ? new MaskedPrograms(recording, unmasker) : undefined,
    toCurrentValue: (value) => idMapper.replaceRecordedIds(unmasker.unmask(value)),
    isStrict,
    async shouldExecute(step, recordedStep) {
      const resultSource = recordedStep.end?.served;
      // A stubbed result never came from the tool, so the tool's dependencies do not apply.
      if (resultSource === 'stub' || resultSource === 'rehearsal')
        return !isStrict && replacesMaskedStub(step, recordedStep);
      if (step.kind === 'builtin')
        return step.name === LIST_CONFIGS || (!isStrict && step.name === SAVE_RESULT);
      const reason = findStaleReason(step, recordedStep);
      const shouldExecute = isStrict
        ? !!test?.realTools && isRealTool(step, recordedStep, reason)
        : await staleGuard.shouldReexecute(step, recordedStep, reason);
      verifier.recordMatch({
        step,
        recorded: recordedStep,
        reason,
        isOutdated: staleGuard.followsLiveWrite(step),
      });
      return shouldExecute;
    },
    isIgnored: (instance) => isolation?.isAncestor(instance) ?? false,
    getOverride: (step) => override?.getDecision(step),
  });
  return {
    resultProviders: [idMapper, replayResponder, verifier, ...(override ? [override] : [])],
    guards: [staleGuard],
  };
}
