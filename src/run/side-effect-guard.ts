/**
 * Reports the side effects that the tap blocks in a rehearsal or replay, and decides whether they stop the
 * program.
 */
import { getRelativePath } from '../project/paths';
import type { RunEvent } from '../trace/events';
import type { RunRequest } from './api';
import type { ReportOf } from './protocol';
import type { Responder, RunControl } from './responder';

const MAX_NOTICES = 50;
const ALLOW_HINT =
  'To allow it, use --allow-side-effects, or the setting agentTree.allowSideEffects in the editor.';

type GuardRequest = Pick<RunRequest, 'mode' | 'target' | 'replay' | 'projectRoot' | 'allowSideEffects'>;

function countRootMessages({ replay }: GuardRequest) {
  const roots = [...(replay?.recording.instances.values() ?? [])].filter(({ start }) => !start.parent);
  return roots.flatMap(({ commits }) => commits).filter(({ kind }) => kind === 'user').length;
}

/** The texts of the notices among `events` that report a side effect. */
export const listSideEffects = (events: readonly RunEvent[]) =>
  events.flatMap((event) => (event.type === 'notice' && event.sideEffect ? [event.text] : []));

export class SideEffectGuard implements Responder {
  /** A blocked side effect ended the program after its last agent, so its exit status is not a failure. */
  hasStoppedProgram = false;
  /** For each root instance, whether it is starting or in a turn. */
  private readonly isRootRunning = new Map<string, boolean>();
  private readonly reportedMessages = new Set<string>();
  private remainingMessageCount: number;
  private control!: RunControl;

  /** `isConversationOver` applies to a target of kind `agent`. */
  constructor(
    private readonly request: GuardRequest,
    private readonly isConversationOver: () => boolean,
  ) {
    this.remainingMessageCount = countRootMessages(request);
  }

  attach(control: RunControl) {
    this.control = control;
    const { allowSideEffects, mode } = this.request;
    if (allowSideEffects && mode !== 'live') {
      const text = `Side effects are allowed: your code can send and save the answers of this ${mode}.`;
      control.emit({ type: 'notice', kind: 'info', text });
    }
  }

  observe(event: RunEvent) {
    if (event.type === 'instanceStart' && !event.parent) this.isRootRunning.set(event.instance, true);
    if (event.type !== 'turn' && event.type !== 'instanceEnd' && event.type !== 'commit') return;
    if (!this.isRootRunning.has(event.instance)) return;
    if (event.type !== 'commit') this.isRootRunning.set(event.instance, event.type === 'turn');
    else if (event.kind === 'user') this.remainingMessageCount--;
    // A test runner catches the stop, and goes on to its next agent.
    if (event.type === 'turn') this.hasStoppedProgram = false;
  }

  /** Emits the notice, and returns the reply for the tap. */
  reportRejection({ operation, source, isExiting }: ReportOf<'sideEffect'>) {
    const { projectRoot, mode } = this.request;
    const stop = this.hasLastAgentEnded();
    const location = source ? ` at ${getRelativePath(projectRoot, source.file)}:${source.line + 1}` : '';
    const message = `Refused to ${operation}${location}, because a ${mode} has no side effects.`;
    const stopsNow = stop && !isExiting && !this.hasStoppedProgram;
    this.hasStoppedProgram ||= stopsNow;
    const { reportedMessages } = this;
    if (stopsNow || (!reportedMessages.has(message) && reportedMessages.size < MAX_NOTICES)) {
      const sentences = [
        message,
        stopsNow && 'The program was stopped there, after its last agent.',
        reportedMessages.size === 0 && ALLOW_HINT,
      ];
      reportedMessages.add(message);
      const text = sentences.filter(Boolean).join(' ');
      this.control.emit({ type: 'notice', kind: 'leftOut', text, sideEffect: true });
    }
    return { stop, message };
  }

  /** Without a recording, it is unknown whether the user's program would start another agent. */
  private hasLastAgentEnded() {
    if (this.request.target.kind === 'agent') return this.isConversationOver();
    const states = [...this.isRootRunning.values()];
    return states.length > 0 && !states.includes(true) && this.remainingMessageCount <= 0;
  }
}
