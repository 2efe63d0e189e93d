import type { RunEvent, StepKind } from '../../trace/events';
import type { SecretStore } from '../../trace/masking/secret-store';
import { listMaskedNames, listMasks } from '../../trace/masking/unmasker';
import { describeMissingSecret } from '../missing-secret';
import type { InterceptDecision, Responder, RunControl, StartedStep } from '../responder';
import { ModelRequestIndex } from './model-request-index';

const GUARDED_KINDS: readonly StepKind[] = ['model', 'tool', 'hook'];

/** Stops the run before a mask that could not be refilled reaches a live model, tool or hook. */
export class MaskGuard implements Responder {
  readonly interceptedSteps = { before: GUARDED_KINDS };
  private readonly requests = new ModelRequestIndex();
  private readonly checkedMessages = new Set<string>();
  private readonly parents = new Map<string, string>();
  /** By step, a mask in its arguments, or in a result that it got as a program and may have transformed. */
  private readonly masksByStep = new Map<string, string>();
  private control!: RunControl;

  /** With `isDryRun`, only a step with a `live` decision is executed. */
  constructor(
    private readonly secrets: SecretStore,
    private readonly isDryRun: boolean,
  ) {}

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    this.requests.observe(event);
    if (event.type === 'stepStart') {
      if (event.parent && event.kind === 'tool') this.parents.set(event.step, event.parent);
      const inherited = event.kind === 'tool' ? this.masksByStep.get(event.parent ?? '') : undefined;
      const mask = this.findMask(event.input) ?? inherited;
      if (mask) this.masksByStep.set(event.step, mask);
    } else if (event.type === 'stepEnd') {
      const program = this.parents.get(event.step);
      this.parents.delete(event.step);
      const mask = program && this.findMask(event.output);
      if (mask) this.masksByStep.set(program, mask);
    }
  }

  checkDecision(step: StartedStep, decision: InterceptDecision) {
    if ('result' in decision || (this.isDryRun && !('live' in decision))) return;
    const messages = this.requests.getMessageIds(step.step).filter((id) => !this.checkedMessages.has(id));
    const mask =
      this.findMask([step.input, decision.input, messages.map((id) => this.requests.contents.get(id))]) ??
      [step.step, ...(decision.redo ?? [])].map((id) => this.masksByStep.get(id)).find(Boolean);
    if (mask) this.control.stop(describeMissingSecret(listMaskedNames(mask)[0] ?? mask));
    else for (const id of messages) this.checkedMessages.add(id);
  }

  /** Text that only looks like a mask is the user's own, and passes. */
  private findMask(value: unknown) {
    const { unresolvedMasks } = this.secrets;
    return unresolvedMasks.size > 0 ? listMasks(value).find((mask) => unresolvedMasks.has(mask)) : undefined;
  }
}
