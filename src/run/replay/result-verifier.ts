import type { Dependencies, RunEvent, RunEventOfType } from '../../trace/events';
import { getCalleeNames } from '../dependencies/read-only';
import type { Responder, RunControl, StartedStep } from '../responder';
import type { StaleReason } from './change-detector';
import type { RecordedStep } from './recording';

export type Verification = NonNullable<RunEventOfType<'runEnd'>['verification']>;

interface Match {
  step: StartedStep;
  recorded: RecordedStep;
  reason: StaleReason | undefined;
  isOutdated?: boolean;
}

export const formatUnverified = (names: readonly string[]) =>
  `These tools and hooks could not be verified, so an edit to them would go unnoticed: ${names.join(', ')}. Record the run again to verify them.`;

/** Attaches the recorded dependencies to each replayed result, and reports those that have changed. */
export class ResultVerifier implements Responder {
  private readonly matches = new Map<string, Match>();
  private readonly changes = new Map<string, Verification['changes'][number]>();
  private readonly unverified = new Set<string>();
  private readonly accepted: Verification['accepted'] = {};
  private control!: RunControl;

  /** A re-run acts on each change as it meets it, so only a plain replay has `reportsChanges`. */
  constructor(private readonly reportsChanges: boolean) {}

  attach(control: RunControl) {
    this.control = control;
  }

  recordMatch(match: Match) {
    this.matches.set(match.step.step, match);
  }

  amendEvent(event: RunEvent): RunEvent {
    if (event.type === 'runEnd' && this.reportsChanges) {
      const changes = [...this.changes.values()];
      return {
        ...event,
        verification: { changes, unverified: [...this.unverified], accepted: this.accepted },
      };
    }
    const match = event.type === 'stepEnd' && this.matches.get(event.step);
    if (!match) return event;
    this.matches.delete(event.step);
    if (event.served !== 'recording') {
      if (match.reason?.kind === 'changed' && event.dependencies)
        this.accepted[match.recorded.start.step] = event.dependencies;
      return event;
    }
    this.recordReplayedStep(match);
    const dependencies = { ...getReplayedDependencies(match), ...event.dependencies };
    return Object.keys(dependencies).length > 0 ? { ...event, dependencies } : event;
  }

  finish() {
    if (!this.reportsChanges) return;
    const texts = [...this.changes.keys()].map((text) => `${text}. The replay served its recorded result.`);
    if (this.unverified.size > 0) texts.push(formatUnverified([...this.unverified]));
    for (const text of texts) this.control.emit({ type: 'notice', kind: 'info', text });
  }

  private recordReplayedStep({ step, reason }: Match) {
    if (step.kind === 'approval') return;
    if (reason?.kind === 'changed') this.changes.set(reason.text, { text: reason.text, source: step.source });
    if (reason?.kind === 'unverified') for (const name of getCalleeNames(step)) this.unverified.add(name);
  }
}

function getReplayedDependencies({ recorded: { end }, isOutdated }: Match): Dependencies | undefined {
  if (end?.served === 'debugger') return { ...end.dependencies, provisional: 'typed' };
  return isOutdated ? { provisional: 'outdated', ...end?.dependencies } : end?.dependencies;
}
