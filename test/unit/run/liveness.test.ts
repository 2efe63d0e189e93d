/** When a run counts as stalled or deadlocked, and when its conversation may close. */
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PendingStepTracker } from '../../../src/run/activity';
import { DeadlockDetector, HEARTBEAT_MS } from '../../../src/run/replay/deadlock-detector';
import { TurnQueue } from '../../../src/run/turn-queue';
import { Watchdog } from '../../../src/run/watchdog';
import type { RunEvent } from '../../../src/trace/events';
import { ScriptedRun } from '../../support/scripted-run';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const NEVER = new Promise<void>(() => {});

function flushEvents(run: ScriptedRun, observer: { observe(event: RunEvent): void }) {
  for (const event of run.events.splice(0)) observer.observe(event);
}

/** The idle time until `detector` reports a deadlock. Undefined if it reports none in 100 s. */
function measureDeadlockMs(detector: DeadlockDetector) {
  for (let idleMs = HEARTBEAT_MS; idleMs < 100_000; idleMs += HEARTBEAT_MS)
    if (detector.recordHeartbeat()) return idleMs;
  return undefined;
}

test('a deadlock needs every open step to be blocked, and the run not to be paused', () => {
  const detector = new DeadlockDetector(0);
  const run = new ScriptedRun().startAgent('/root', '');
  run.startStep('/root', 'program', 'run_typescript');
  run.startStep('/root', 'message', '/root/a');
  const tool = run.startStep('/root', 'tool', 'price');
  flushEvents(run, detector);
  expect(measureDeadlockMs(detector)).toBeUndefined();
  void detector.trackBlocked(NEVER, tool);
  flushEvents(run.emit('pause', { reason: 'debugger' }), detector);
  expect(measureDeadlockMs(detector)).toBeUndefined();
  flushEvents(run.emit('resume', { pausedMs: 1 }), detector);
  expect(measureDeadlockMs(detector)).toBe(3000);
});

test("a program's own work between turns is no deadlock, and a recorded delay is waited out", () => {
  const detector = new DeadlockDetector(10_000);
  flushEvents(new ScriptedRun().startAgent('/root', '').endAgent('/root'), detector);
  expect(measureDeadlockMs(detector)).toBeUndefined();
  void detector.trackBlocked(NEVER);
  expect(measureDeadlockMs(detector)).toBe(23_000);
});

test('a tool that runs a blocked agent of its own is blocked too', () => {
  const detector = new DeadlockDetector(0);
  const run = new ScriptedRun().startAgent('/root', '');
  run.startAgent('/nested', null, { step: run.startStep('/root', 'tool', 'ask') });
  void detector.trackBlocked(NEVER, run.startModelCall('/nested'));
  flushEvents(run, detector);
  expect(measureDeadlockMs(detector)).toBe(3000);
});

test('a stall names the innermost open steps until there is progress, and a huge timeout does not fire', () => {
  const activity = new PendingStepTracker();
  const onTimeout = vi.fn();
  const formatPending = () => activity.formatPending();
  const watchdog = new Watchdog({
    timeoutSeconds: 1e12,
    formatPending,
    isStarting: () => false,
    onChange() {},
    onTimeout,
  });
  const run = new ScriptedRun().startAgent('/root', '').startAgent('/root/a', 'a');
  run.startStep('/root', 'wait', 'wait');
  const parent = run.startStep('/root/a', 'program', 'run_typescript');
  for (let index = 0; index < 7; index++) run.startStep('/root/a', 'tool', `t${index}`, { parent });
  flushEvents(run, activity);
  vi.advanceTimersByTime(9000);
  expect(watchdog.stallMessage).toBeUndefined();
  vi.advanceTimersByTime(1000);
  expect(watchdog.stallMessage).toMatch(
    /^Still waiting for the tool t0 in \/root\/a, .*t4 in \/root\/a, and 2 more\.$/,
  );
  watchdog.recordProgress();
  expect(watchdog.stallMessage).toBeUndefined();
  expect(onTimeout).not.toHaveBeenCalled();
});

test("the session stays open for a child's result, and for the turn that the result starts", () => {
  const turns = new TurnQueue([], false);
  const reply = vi.fn();
  const run = new ScriptedRun()
    .startAgent('/root', '')
    .startAgent('/root/a', 'a', { task: 'Go' })
    .endAgent('/root');
  flushEvents(run, turns);
  turns.requestNextMessage(reply);
  flushEvents(run.endAgent('/root/a'), turns);
  flushEvents(run.emit('delivery', { instance: '/root', from: '/root/a', kind: 'result', text: '' }), turns);
  vi.advanceTimersByTime(60_000);
  expect(reply).not.toHaveBeenCalled();
  flushEvents(run.endAgent('/root'), turns);
  expect(reply).toHaveBeenCalledExactlyOnceWith(undefined);
});
