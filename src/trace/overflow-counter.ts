import { addCostTotals, calculateCallTotals, type Prices } from './cost';
import type { RunEvent } from './events';
import type { RunIndex } from './run-index';

/**
 * Handles a live run that exceeds `RUN_LIMITS`: existing spans are updated, and new steps are only counted.
 */
export class OverflowCounter {
  /** The part of the run's totals that belongs to no span. */
  readonly unindexedTotals = { tokens: 0, cost: 0, unpricedCalls: 0 };
  /** The model name of each call in progress, by step id. */
  private readonly modelsByStep = new Map<string, string>();

  constructor(private readonly index: Pick<RunIndex, 'steps' | 'instances' | 'totals'>) {}

  /** Whether the index can add `event` without growing. */
  canIndex(event: RunEvent) {
    if (event.type === 'stepEnd' || event.type === 'delta') return this.index.steps.has(event.step);
    if (event.type === 'turn' || event.type === 'instanceEnd')
      return this.index.instances.has(event.instance);
    return (
      event.type === 'runEnd' || (event.type === 'notice' && (event.kind === 'budget' || !!event.cutShort))
    );
  }

  countEvent(event: RunEvent, prices: Prices) {
    const { totals } = this.index;
    if (event.type === 'stepStart' && event.kind === 'tool') totals.toolCalls++;
    if (event.type === 'stepStart' && event.kind === 'model') {
      totals.modelCalls++;
      this.modelsByStep.set(event.step, event.name);
    }
    if (event.type !== 'stepEnd') return;
    const model = this.modelsByStep.get(event.step);
    this.modelsByStep.delete(event.step);
    const callTotals = model === undefined ? undefined : calculateCallTotals(model, event, prices);
    if (callTotals) for (const sum of [totals, this.unindexedTotals]) addCostTotals(sum, callTotals);
  }
}
