import type { RunEvent } from '../../trace/events';
import type { InterceptDecision, Responder, RunControl, StartedStep, StepResult } from '../responder';
import type { Recording } from './recording';
import type { RecordingComparator } from './recording-comparator';

/**
 * Gives one recorded step another result. An agent whose prompt was edited makes its calls with new ids, so
 * the step is identified by its name, its arguments and how many identical calls preceded it.
 */
export class ResultOverride implements Responder {
  /** The calls of the same name that the target's instance had started before it. */
  private readonly precedingCalls: StartedStep[];
  private remainingIdenticalCalls: number;
  private matchedStepId: string | undefined;
  private isApplied = false;
  private readonly targetNode: string | null | undefined;
  /** Instances that the recording lacks, at the target's node: a live parent may rename its child. */
  private readonly renamedInstances = new Set<string>();
  private control!: RunControl;

  constructor(
    private readonly recording: Recording,
    private readonly target: StartedStep,
    private readonly result: StepResult,
    private readonly comparator: RecordingComparator,
  ) {
    const instance = recording.instances.get(target.instance);
    const starts = instance?.steps.map(({ start }) => start) ?? [];
    this.targetNode = instance?.start.node;
    this.precedingCalls = starts.slice(0, starts.indexOf(target)).filter((step) => this.hasSameCallee(step));
    this.remainingIdenticalCalls = this.precedingCalls.filter((step) =>
      this.hasSameInput(target, step),
    ).length;
  }

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    const isRenamed = event.type === 'instanceStart' && !this.recording.instances.has(event.instance);
    if (isRenamed && event.node === this.targetNode) this.renamedInstances.add(event.instance);
    if (event.type !== 'stepStart' || this.matchedStepId || !this.hasSameCallee(event)) return;
    if (!this.hasSameInput(this.target, event)) return;
    const hasSameId =
      event.callId !== undefined && event.callId === this.target.callId && event.kind === 'tool';
    if (hasSameId || this.remainingIdenticalCalls-- === 0) this.matchedStepId = event.step;
  }

  /** Called for a step that has no match in the recorded order. */
  getDecision(step: StartedStep): InterceptDecision | undefined {
    if (step.step === this.matchedStepId) {
      this.isApplied = true;
      return { result: this.result, served: 'debugger' };
    }
    if (this.matchedStepId || !this.hasSameCallee(step)) return undefined;
    if (this.precedingCalls.some((call) => this.hasSameInput(call, step))) return undefined;
    const message = `${step.instance} now calls ${step.name} with other arguments than in step ${this.target.step}, so the changed result does not apply. The run was stopped before that call.`;
    this.control.stop({ kind: 'badRequest', message });
    return { result: { error: message }, served: 'debugger' };
  }

  finish() {
    if (this.isApplied) return;
    const { instance, kind, name, step } = this.target;
    const message = `${instance} no longer makes the ${kind} step ${step} (${name}), so the changed result was not used.`;
    this.control.stop({ kind: 'badRequest', message });
  }

  private hasSameCallee({ instance, kind, name }: StartedStep) {
    const { target } = this;
    const isSameInstance = instance === target.instance || this.renamedInstances.has(instance);
    return isSameInstance && kind === target.kind && (kind === 'model' || name === target.name);
  }

  /** A model call is identified by its index alone, since an edited prompt changes every request. */
  private hasSameInput(recordedStep: StartedStep, step: StartedStep) {
    return step.kind === 'model' || !this.comparator.compareSteps(recordedStep, step);
  }
}
