import type { ModelRequest, RunEvent, RunEventOfType } from '../../trace/events';

/** Reconstructs a run's model requests from their prefix references. */
export class ModelRequestIndex {
  readonly contents = new Map<string, RunEventOfType<'content'>>();
  private readonly requests = new Map<string, ModelRequest>();

  observe(event: RunEvent) {
    if (event.type === 'content') this.contents.set(event.id, event);
    if (event.type === 'stepStart' && event.request) this.requests.set(event.step, event.request);
  }

  /** The ids of all the messages that a model step was sent. */
  getMessageIds(step: string): string[] {
    const chunks: string[][] = [];
    let remainingCount = Infinity;
    let request = this.requests.get(step);
    // The length check guards against circular references in a corrupt file.
    while (request && remainingCount > 0 && chunks.length <= this.requests.size) {
      const prefixLength = request.prefix?.count ?? 0;
      chunks.push(request.messages.slice(0, Math.max(0, remainingCount - prefixLength)));
      remainingCount = Math.min(remainingCount, prefixLength);
      request = this.requests.get(request.prefix?.step ?? '');
    }
    return chunks.reverse().flat();
  }
}
