import type { InputRequest, InputResponse } from './api';
import type { NewInputRequest } from './responder';

/** The input requests that the user has not answered yet. */
export class PendingInputRequests {
  private readonly pending = new Map<
    string,
    { request: InputRequest; resolve(answer: InputResponse): void }
  >();
  private requestCount = 0;

  constructor(private readonly onChange: () => void) {}

  get list(): InputRequest[] {
    return [...this.pending.values()].map(({ request }) => request);
  }

  requestInput(request: NewInputRequest, signal?: AbortSignal) {
    const id = `q${++this.requestCount}`;
    return new Promise<InputResponse>((resolve) => {
      if (signal?.aborted) return;
      this.pending.set(id, { request: { ...request, id }, resolve });
      signal?.addEventListener('abort', () => this.pending.delete(id) && this.onChange());
      this.onChange();
    });
  }

  /** `always` also answers the other approvals that wait for the same tool. A late answer is ignored. */
  answer(id: string, answer: InputResponse) {
    const answeredRequest = this.pending.get(id)?.request;
    if (!answeredRequest) return;
    const appliesToAll =
      'decision' in answer && answer.decision === 'always' && answeredRequest.kind === 'approval';
    for (const { request, resolve } of this.pending.values()) {
      if (
        request !== answeredRequest &&
        !(appliesToAll && request.kind === 'approval' && request.tool === answeredRequest.tool)
      )
        continue;
      this.pending.delete(request.id);
      resolve(answer);
    }
    this.onChange();
  }

  clear() {
    this.pending.clear();
  }
}
