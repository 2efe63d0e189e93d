import type { RunEvent, RunEventOfType } from '../trace/events';
import { createAgentFailure } from './failures';

/** Bounds the wait for a result that the runtime drops, as it does when the parent's session has failed. */
const DELIVERY_TIMEOUT_MS = 5000;

/** Queues the root's messages, and decides when the conversation is over. */
export class TurnQueue {
  /** How the latest turn of a root ended. */
  lastTurnEnd: RunEventOfType<'instanceEnd'> | undefined;
  /** The root was told that no message follows. */
  isOver = false;
  private readonly roots = new Set<string>();
  private readonly activeInstances = new Set<string>();
  private readonly subagents = new Set<string>();
  /** Subagents whose result has not reached their parent, where it may start another turn. */
  private readonly deliveryTimers = new Map<string, NodeJS.Timeout>();
  private reply: ((text: string | undefined) => void) | undefined;

  constructor(
    private readonly queue: string[],
    private keepOpen: boolean,
  ) {}

  /** The root waits for a message. Its children may still be at work. */
  get isIdle() {
    return this.reply !== undefined && this.keepOpen;
  }

  observe(event: RunEvent) {
    if (event.type === 'instanceStart' && event.parent === undefined) this.roots.add(event.instance);
    if (event.type === 'instanceStart' && event.task !== undefined) this.subagents.add(event.instance);
    if (event.type === 'turn' || (event.type === 'delivery' && !event.idle))
      this.activeInstances.add(event.instance);
    if (event.type === 'delivery' && event.kind === 'result') this.endDelivery(event.from);
    if (event.type !== 'instanceEnd') return;
    const hasResult = this.activeInstances.delete(event.instance) && event.status !== 'cancelled';
    if (hasResult && this.subagents.has(event.instance)) this.startDelivery(event.instance);
    if (this.roots.has(event.instance)) this.endTurn(event);
    this.dispatchNextMessage();
  }

  /** `reply` gets the next message, or undefined when the session should close. */
  requestNextMessage(reply: (text: string | undefined) => void) {
    this.reply = reply;
    this.dispatchNextMessage();
  }

  send(text: string) {
    this.queue.push(text);
    this.dispatchNextMessage();
  }

  finish() {
    this.keepOpen = false;
    this.dispatchNextMessage();
  }

  private startDelivery(sender: string) {
    clearTimeout(this.deliveryTimers.get(sender));
    this.deliveryTimers.set(sender, setTimeout(() => this.endDelivery(sender), DELIVERY_TIMEOUT_MS).unref());
  }

  private endDelivery(sender: string) {
    clearTimeout(this.deliveryTimers.get(sender));
    this.deliveryTimers.delete(sender);
    this.dispatchNextMessage();
  }

  /** A missing or rejected API key ends the run, because further messages would fail too. */
  private endTurn(end: RunEventOfType<'instanceEnd'>) {
    this.lastTurnEnd = end;
    if (!end.error || createAgentFailure(end.error).kind === 'agentFailed') return;
    this.keepOpen = false;
    this.queue.length = 0;
  }

  /** Closes the session only when all instances are idle, because a child may outlive the root's turn. */
  private dispatchNextMessage() {
    const { reply } = this;
    const isBusy = this.activeInstances.size + this.deliveryTimers.size > 0;
    if (!reply || (this.queue.length === 0 && (this.keepOpen || isBusy))) return;
    this.reply = undefined;
    this.isOver = this.queue.length === 0;
    reply(this.queue.shift());
  }
}
