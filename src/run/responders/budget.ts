import type { RunEvent } from '../../trace/events';
import { formatTokens } from '../../trace/format';
import type { Budget } from '../api';
import type { Responder, RunControl } from '../responder';

/** Sums the tokens and cost of all agents, and applies `budget.onExceeded` when they exceed the budget. */
export class BudgetEnforcer implements Responder {
  private readonly modelsByStep = new Map<string, string>();
  private readonly usage = { tokens: 0, usd: 0 };
  /** Undefined while the user is being prompted, and after the limit was removed. */
  private limit: { tokens: number; usd: number } | undefined;
  private control!: RunControl;

  constructor(private readonly budget: Budget) {
    this.limit = budget;
  }

  attach(control: RunControl) {
    this.control = control;
  }

  observe(event: RunEvent) {
    if (event.type === 'stepStart' && event.kind === 'model') {
      this.modelsByStep.set(event.step, event.name);
    }
    if (event.type !== 'stepEnd') return;
    const model = this.modelsByStep.get(event.step);
    this.modelsByStep.delete(event.step);
    if (model === undefined || !event.usage || event.served) return;
    this.usage.tokens += event.usage.input + event.usage.output;
    this.usage.usd += this.budget.estimateCost(model, event.usage) ?? 0;
    this.checkLimit();
  }

  private checkLimit() {
    const { limit, usage } = this;
    if (!limit || (usage.tokens <= limit.tokens && usage.usd <= limit.usd)) return;
    const text =
      usage.tokens > limit.tokens
        ? `The run has used ${formatTokens(usage.tokens)} tokens, which is over its budget of ${formatTokens(limit.tokens)}.`
        : `The run has cost ${formatDollars(usage.usd)}, which is over its budget of ${formatDollars(limit.usd)}.`;
    this.limit = undefined;
    if (this.budget.onExceeded === 'stop') this.control.stop({ kind: 'budget', message: text });
    else if (this.budget.onExceeded === 'warn') this.control.emit({ type: 'notice', kind: 'budget', text });
    else void this.promptToContinue(text);
  }

  /**
   * The notice is emitted only after the answer, so that the run file records it without duplicating the
   * prompt.
   */
  private async promptToContinue(text: string) {
    const resume = this.control.pause('budget');
    const answer = await this.control.requestInput({ kind: 'budget', text });
    const decision = 'decision' in answer ? answer.decision : 'deny';
    if (decision === 'deny') this.control.stop({ kind: 'budget', message: text });
    else this.control.emit({ type: 'notice', kind: 'budget', text: `${text} You chose to continue.` });
    if (decision === 'once') {
      this.limit = { tokens: this.usage.tokens + this.budget.tokens, usd: this.usage.usd + this.budget.usd };
    }
    resume();
  }
}

const formatDollars = (usd: number) => `$${usd.toLocaleString('en-US', { maximumSignificantDigits: 3 })}`;
