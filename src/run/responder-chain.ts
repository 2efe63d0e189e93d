import { once } from 'node:events';
import type { RunEvent, RunEventOfType, StepKind } from '../trace/events';
import type {
  DiscoveryResult,
  IncomingAgentMessage,
  InterceptDecision,
  Responder,
  StartedStep,
  StepAdjustments,
  StepResult,
} from './responder';

type InterceptPhase = 'before' | 'after';

/** Passes each intercepted step to the responders, in order. */
export class ResponderChain {
  private readonly openSteps = new Map<string, { step: StartedStep; abortController?: AbortController }>();

  /** `pauseClock` stops the runtime's clock until the function that it returns is called. */
  constructor(
    readonly responders: readonly Responder[],
    private readonly pauseClock: () => () => void,
  ) {}

  getInterceptedKinds(phase: InterceptPhase): StepKind[] {
    return [...new Set(this.responders.flatMap((responder) => responder.interceptedSteps?.[phase] ?? []))];
  }

  amendEvent<Event extends RunEvent>(event: Event) {
    let amended: RunEvent = event;
    for (const responder of this.responders) amended = responder.amendEvent?.(amended) ?? amended;
    return amended as Event;
  }

  observe(event: RunEvent) {
    if (event.type === 'stepStart') this.openSteps.set(event.step, { step: event });
    if (event.type === 'stepEnd') {
      this.openSteps.get(event.step)?.abortController?.abort();
      this.openSteps.delete(event.step);
    }
    if (event.type === 'runEnd')
      for (const { abortController } of this.openSteps.values()) abortController?.abort();
    for (const responder of this.responders) responder.observe?.(event);
  }

  async before(id: string) {
    const interception = this.getInterception(id, 'before');
    const decision = await this.collectDecision(interception);
    if (!interception.signal.aborted)
      for (const responder of interception.responders)
        responder.checkDecision?.(interception.entry.step, decision);
    return decision;
  }

  private async collectDecision(
    interception: ReturnType<ResponderChain['getInterception']>,
  ): Promise<InterceptDecision> {
    const adjustments: StepAdjustments = {};
    for (const responder of interception.responders) {
      if (interception.signal.aborted) break;
      const decision = await this.awaitResponder(
        responder,
        responder.before?.(interception.entry.step, interception.signal),
        interception.signal,
      );
      if (!decision) continue;
      if ('result' in decision || 'live' in decision) return { ...adjustments, ...decision };
      Object.assign(adjustments, decision);
      if (decision.input !== undefined)
        interception.entry.step = { ...interception.entry.step, input: decision.input };
    }
    return adjustments;
  }

  /** Returns the result of the first responder that replaces it. */
  async after(end: RunEventOfType<'stepEnd'>): Promise<{ result?: StepResult }> {
    const { entry, responders, signal } = this.getInterception(end.step, 'after');
    for (const responder of responders) {
      if (signal.aborted) break;
      const result = await this.awaitResponder(responder, responder.after?.(entry.step, end, signal), signal);
      if (result) return { result };
    }
    return {};
  }

  getRecordedDiscovery(discovery: DiscoveryResult) {
    return (
      this.responders.map((responder) => responder.getRecordedDiscovery?.(discovery)).find(Boolean) ?? {}
    );
  }

  async handleIncomingMessage(message: IncomingAgentMessage) {
    for (const responder of this.responders) await responder.onIncomingMessage?.(message);
    return {};
  }

  shouldHideEvent(event: RunEvent) {
    return this.responders.some((responder) => responder.shouldHideEvent?.(event));
  }

  /** Awaits `answer`, with the runtime's clock stopped until it settles or `signal` aborts. */
  private async awaitResponder<Value>(
    responder: Responder,
    answer: Value | Promise<Value>,
    signal: AbortSignal,
  ) {
    if (!(answer instanceof Promise) || responder.keepsClockRunning) return answer;
    const resumeClock = this.pauseClock();
    try {
      return await Promise.race([answer, once(signal, 'abort').then(() => undefined)]);
    } finally {
      resumeClock();
    }
  }

  private getInterception(id: string, phase: InterceptPhase) {
    const entry = this.openSteps.get(id);
    if (!entry) throw new Error(`The tap asked about step ${id}, which is not open.`);
    entry.abortController ??= new AbortController();
    const responders = this.responders.filter(({ interceptedSteps }) =>
      interceptedSteps?.[phase]?.includes(entry.step.kind),
    );
    return { entry, responders, signal: entry.abortController.signal };
  }
}
