/** Displays a run's progress: a live tree in a terminal, and plain lines in a pipe. */
import { createLogUpdate } from 'log-update';
import type { RunEvent } from '../trace/events';
import { renderSpan, renderTotals, renderTree } from '../trace/render-tree';
import type { RunIndex } from '../trace/run-index';
import { escapeForTerminal } from '../trace/terminal-text';

const FRAME_INTERVAL_MS = 80;

export interface RunDisplay {
  /** `event` must already be in the index. */
  showEvent(event: RunEvent): void;
  /** Stops drawing, for example during a prompt, until the returned function is called. */
  suspend(): () => void;
  close(): void;
}

/** Writes all program output to stderr, so that stdout contains only the CLI's result. */
export function createQuietDisplay(): RunDisplay {
  return {
    showEvent: (event) =>
      void (event.type === 'output' && process.stderr.write(escapeForTerminal(event.text))),
    suspend: () => () => {},
    close() {},
  };
}

/** Prints a line when an agent starts, and when a step or a turn ends. */
export function createLineDisplay(index: RunIndex, stream: NodeJS.WriteStream): RunDisplay {
  const quiet = createQuietDisplay();
  const printLine = (instance: string, line: string) =>
    stream.write(`${escapeForTerminal(instance)}  ${line}\n`);
  return {
    ...quiet,
    showEvent(event) {
      if (event.type === 'output') process[event.stream].write(escapeForTerminal(event.text));
      if (event.type === 'stepEnd') {
        const span = index.steps.get(event.step);
        if (span) printLine(span.instance.path, renderSpan(index, span));
      } else if (event.type === 'turn' || event.type === 'instanceEnd') {
        const instance = index.instances.get(event.instance);
        if (instance) printLine(instance.path, renderSpan(index, index.getInstanceSpan(instance)));
      }
    },
  };
}

export function createTreeDisplay(index: RunIndex): RunDisplay {
  const { stdout } = process;
  const screen = createLogUpdate(stdout, { showCursor: true });
  let unfinishedLine = '';
  let suspendCount = 0;
  const renderLines = (maxLines: number) => {
    const width = (stdout.columns || 80) - 1;
    const fullTree = index.spans.length < maxLines ? renderTree(index, { width }) : undefined;
    return fullTree ?? renderTree(index, { steps: false, width });
  };
  const drawFrame = () => {
    const maxLines = Math.max(3, (stdout.rows || 24) - 3);
    const totals = index.spans.length > 0 ? renderTotals(index) : 'Starting Python…';
    if (suspendCount === 0) screen([...renderLines(maxLines).slice(-maxLines), totals].join('\n'));
  };
  const printAbove = (text: string) => {
    screen.clear();
    stdout.write(escapeForTerminal(text));
  };
  const timer = setInterval(drawFrame, FRAME_INTERVAL_MS);
  return {
    showEvent(event) {
      if (event.type !== 'output') return;
      const text = unfinishedLine + event.text;
      const lineEnd = text.lastIndexOf('\n') + 1;
      unfinishedLine = text.slice(lineEnd);
      if (lineEnd > 0) printAbove(text.slice(0, lineEnd));
    },
    suspend() {
      suspendCount++;
      screen.clear();
      return () => void suspendCount--;
    },
    close() {
      clearInterval(timer);
      const tree = renderLines(200).map((line) => `${line}\n`);
      printAbove([unfinishedLine && `${unfinishedLine}\n`, ...tree].join(''));
    },
  };
}
