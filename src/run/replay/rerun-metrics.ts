import { formatCount } from '../../common/format-count';
import type { RunEvent } from '../../trace/events';
import { formatTokens } from '../../trace/format';

/** Counts the live and the replayed calls and tokens of a re-run. */
export class RerunMetrics {
  readonly live = { modelCalls: 0, toolCalls: 0, tokens: 0, instances: [] as string[] };
  readonly served = { modelCalls: 0, toolCalls: 0, tokens: 0 };
  private readonly openSteps = new Map<string, { instance: string; kind: 'model' | 'tool' }>();

  add(event: RunEvent) {
    if (event.type === 'stepStart' && (event.kind === 'model' || event.kind === 'tool')) {
      this.openSteps.set(event.step, { instance: event.instance, kind: event.kind });
    }
    const step = event.type === 'stepEnd' && this.openSteps.get(event.step);
    if (!step) return;
    this.openSteps.delete(event.step);
    const counters = event.served ? this.served : this.live;
    counters[step.kind === 'model' ? 'modelCalls' : 'toolCalls']++;
    counters.tokens += (event.usage?.input ?? 0) + (event.usage?.output ?? 0);
    if (!event.served && !this.live.instances.includes(step.instance))
      this.live.instances.push(step.instance);
  }

  /** Returns one line for the live calls and one for the replayed calls. */
  formatSummary() {
    const formatMetrics = ({ modelCalls, toolCalls, tokens }: RerunMetrics['served']) =>
      `${formatCount(modelCalls, 'model call')}, ${formatCount(toolCalls, 'tool call')}, ${formatTokens(tokens)} tokens`;
    const { instances } = this.live;
    const live = instances.length > 0 ? `${formatMetrics(this.live)}, in ${instances.join(', ')}` : 'nothing';
    return [`Live: ${live}.`, `From the recording: ${formatMetrics(this.served)}.`];
  }
}
