import * as z from 'zod';
import type { Environment } from '../../environment/interpreter';
import type { InputResponse } from '../api';
import type { InterceptDecision, Responder, RunControl, StartedStep, StepResult } from '../responder';
import { fetchSignInUrl } from './sign-in-page';

const isDenial = (answer: InputResponse) => 'decision' in answer && answer.decision === 'deny';

/** Asks for approvals, and remembers the tools that were approved for the rest of the run. */
export class Approvals {
  private readonly alwaysApprovedTools = new Set<string>();

  isAlwaysApproved(tool: string) {
    return this.alwaysApprovedTools.has(tool);
  }

  async requestApproval(
    control: RunControl,
    { instance, step, name, input = null }: StartedStep,
    signal: AbortSignal,
  ) {
    if (this.isAlwaysApproved(name)) return true;
    const answer = await control.requestInput(
      { kind: 'approval', instance, step, tool: name, input },
      signal,
    );
    if ('decision' in answer && answer.decision === 'always') this.alwaysApprovedTools.add(name);
    return 'decision' in answer && !isDenial(answer);
  }

  /**
   * Requests approval for `call`, and returns the decision that denies it, if any. The request is traced as a
   * child step of the tool, like the SDK's approvals.
   */
  async confirmCall(
    control: RunControl,
    call: StartedStep,
    signal: AbortSignal,
  ): Promise<InterceptDecision | undefined> {
    const { step: parent, instance, name, input } = call;
    if (this.isAlwaysApproved(name)) return undefined;
    const step = `${parent}.ask`;
    const approvalStep = {
      type: 'stepStart',
      step,
      instance,
      parent,
      kind: 'approval',
      name,
      input,
    } as const;
    const cancelStep = () => control.emit({ type: 'stepEnd', step, status: 'cancelled' });
    control.emit(approvalStep);
    signal.addEventListener('abort', cancelStep);
    const approved = await this.requestApproval(control, { ...approvalStep, at: 0 }, signal);
    signal.removeEventListener('abort', cancelStep);
    control.emit({ type: 'stepEnd', step, status: 'ok', output: { approved } });
    if (approved) return undefined;
    return { result: { error: `The user did not allow this call of ${name}.` }, served: 'stub' };
  }
}

const signInInputSchema = z
  .object({ connectorIds: z.array(z.string()), credentialNames: z.record(z.string(), z.string()).optional() })
  .catch({ connectorIds: [] });

/** Replaces the calling app: forwards the SDK's approvals, sign-ins and client tool calls to the user. */
export class UserInputResponder implements Responder {
  readonly interceptedSteps = { before: ['approval', 'signIn', 'clientTool'] } as const;
  private control!: RunControl;

  constructor(
    private readonly approvals: Approvals,
    private readonly env: Environment,
  ) {}

  attach(control: RunControl) {
    this.control = control;
  }

  async before(step: StartedStep, signal: AbortSignal): Promise<InterceptDecision> {
    if (step.kind === 'signIn') return { result: await this.requestSignIn(step, signal) };
    if (step.kind === 'clientTool') return { result: await this.requestClientToolResult(step, signal) };
    return {
      result: { output: { approved: await this.approvals.requestApproval(this.control, step, signal) } },
    };
  }

  /** Each connector has its own sign-in page, so each gets its own input request. */
  private async requestSignIn(
    { instance, step, input }: StartedStep,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const { connectorIds, credentialNames } = signInInputSchema.parse(input);
    const output = { connectedConnectorIds: [] as string[], deniedConnectorIds: [] as string[] };
    for (const connector of connectorIds) {
      const url = await fetchSignInUrl(this.env, connector, credentialNames?.[connector]);
      const answer = await this.control.requestInput(
        { kind: 'signIn', instance, step, connector, url },
        signal,
      );
      output[isDenial(answer) ? 'deniedConnectorIds' : 'connectedConnectorIds'].push(connector);
    }
    return { output };
  }

  private async requestClientToolResult(
    { instance, step, name, input = null }: StartedStep,
    signal: AbortSignal,
  ): Promise<StepResult> {
    const answer = await this.control.requestInput(
      { kind: 'clientTool', instance, step, tool: name, input },
      signal,
    );
    return 'value' in answer
      ? { output: answer.value }
      : { error: `The user provided no result for ${name}.` };
  }
}

/** Answers the approvals for which the user's own program has no handler. */
export class UnhandledApprovals implements Responder {
  readonly interceptedSteps = { before: ['approval'] } as const;
  private control!: RunControl;

  constructor(private readonly approvals: Approvals) {}

  attach(control: RunControl) {
    this.control = control;
  }

  async before(step: StartedStep, signal: AbortSignal): Promise<InterceptDecision | undefined> {
    if (step.hasHandler !== false) return undefined;
    return {
      result: { output: { approved: await this.approvals.requestApproval(this.control, step, signal) } },
    };
  }
}
