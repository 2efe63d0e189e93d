import type { RunEvent } from '../../src/trace/events';
import { RunIndex } from '../../src/trace/run-index';
import { RunWriter } from '../../src/trace/store/run-writer';

const toTextParts = (content: string) => [{ type: 'text' as const, text: content }];

/** Builds run events without the SDK, for sizes and shapes that a real run would take too long to produce. */
export class ScriptedRun {
  readonly events: RunEvent[] = [];
  at = 0;
  private nextId = 0;
  private conversations = new Map<string, { step: string; count: number }>();

  constructor(header: object = {}) {
    this.emit('run', { id: 'r', mode: 'live', startedAt: 1_800_000_000_000, message: 'Go', ...header });
  }

  emit(type: RunEvent['type'], fields: object = {}) {
    this.events.push({ type, at: this.at++, ...fields } as RunEvent);
    return this;
  }

  /** `node` is null for an ad-hoc child. */
  startAgent(instance: string, node: string | null, fields: { task?: string; [key: string]: unknown } = {}) {
    const parent = instance.slice(0, instance.lastIndexOf('/')) || undefined;
    const config = node?.split('/').at(-1) || undefined;
    this.emit('instanceStart', { instance, parent, node, config, settings: {}, ...fields });
    return this.emit('turn', { instance, text: fields.task ?? 'Go', from: parent });
  }

  endAgent(instance: string, answer = 'Done', fields: object = {}) {
    return this.emit('instanceEnd', { instance, status: 'completed', text: answer, ...fields });
  }

  startStep(instance: string, kind: string, name: string, fields: object = {}) {
    const step = `s${this.nextId++}`;
    this.emit('stepStart', { step, instance, kind, name, ...fields });
    return step;
  }

  endStep(step: string, fields: { error?: object; [key: string]: unknown } = {}) {
    return this.emit('stepEnd', { step, status: fields.error ? 'error' : 'ok', ...fields });
  }

  addToolCall(
    instance: string,
    name: string,
    input: unknown,
    end: Parameters<ScriptedRun['endStep']>[1] = { output: 'ok' },
  ) {
    return this.endStep(this.startStep(instance, 'tool', name, { input }), end);
  }

  addContent(role: string, content: string) {
    const id = `c${this.nextId++}`;
    this.emit('content', { id, message: { role, parts: toTextParts(content) } });
    return id;
  }

  /** Starts a model call that adds one message to the instance's conversation. */
  startModelCall(instance: string, message = 'Go on', model = 'mistral-large-4') {
    const prefix = this.conversations.get(instance);
    const messages = [
      ...(prefix ? [] : [this.addContent('system', `You are ${instance}.`)]),
      this.addContent('user', message),
    ];
    const step = this.startStep(instance, 'model', model, { request: { prefix, messages } });
    this.conversations.set(instance, { step, count: (prefix?.count ?? 0) + messages.length });
    return step;
  }

  endModelCall(step: string, content: string, usage = { input: 100, cached: 0, output: 10 }) {
    return this.endStep(step, { answer: toTextParts(content), usage });
  }

  end(status = 'completed', fields: object = {}) {
    return this.emit('runEnd', { status, ...fields });
  }

  buildIndex() {
    const index = new RunIndex();
    for (const event of this.events) index.add(event);
    return index;
  }

  write(path: string) {
    const writer = new RunWriter(path, (error) => {
      throw error;
    });
    for (let at = 0; at < this.events.length; at += 1000) writer.append(this.events.slice(at, at + 1000));
    writer.close();
    return path;
  }
}

/** Creates a run of `stepCount` steps. Each worker has 50, alternating between model calls and tool calls. */
export function createWideRun(stepCount: number) {
  const run = new ScriptedRun().startAgent('/root', '');
  const createSentence = (index: number) =>
    `Record ${index} of the ledger was checked against its invoice and found in order. `;
  for (let step = 0; step < stepCount; step += 2) {
    const worker = `/root/w${Math.floor(step / 50)}`;
    if (step % 50 === 0) run.startAgent(worker, 'worker', { task: `Check records from ${step}` });
    const call = run.startModelCall(worker, createSentence(step).repeat(3));
    run
      .emit('delta', { step: call, channel: 'text', text: 'Record' })
      .endModelCall(call, createSentence(step));
    run.emit('commit', { instance: worker, step: call, clock: run.at, seed: step });
    run.addToolCall(
      worker,
      'check',
      { record: step },
      { output: { record: step, note: createSentence(step) } },
    );
    run.emit('commit', { instance: worker, step: call, clock: run.at, seed: step });
    if (step % 50 === 48) run.endAgent(worker);
  }
  return run.endAgent('/root').end();
}
