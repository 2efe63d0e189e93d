/**
 * Handles a run's input requests and further messages: interactively in a terminal, otherwise from the flags.
 */

import { createInterface, type Interface } from 'node:readline';
import { stringifyJson } from '../common/exact-json';
import { parseJsonOrText } from '../common/json-or-text';
import { truncateToLine } from '../common/truncate-to-line';
import {
  type InputRequest,
  type InputResponse,
  type Run,
  STALE_CHOICES,
  type StaleResultPrompt,
} from '../run/api';
import { STALE_CHOICE_TEXTS } from '../run/replay/stale-choices';
import type { RunIndex } from '../trace/run-index';
import { escapeForTerminal } from '../trace/terminal-text';
import type { RunDisplay } from './run-display';
import type { CommonOptions } from './run-options';

const DENY: InputResponse = { decision: 'deny' };
const MAX_INPUT_LENGTH = 2000;

function formatPrompt(request: InputRequest) {
  if (request.kind === 'budget') return `${request.text} Go on? [y]es, [a]lways, [N]o`;
  if (request.kind === 'signIn') {
    const urlSuffix = request.url ? `, at\n${request.url}\n` : '. ';
    return `${request.instance} needs you to sign in to ${request.connector}${urlSuffix}Done? [y]es, [N]o`;
  }
  const call = `${request.tool}(${truncateToLine(stringifyJson(request.input), MAX_INPUT_LENGTH)})`;
  return request.kind === 'approval'
    ? `${request.instance} wants to call ${call}. Allow it? [y]es, [a]lways, [N]o`
    : `${request.instance} calls the client tool ${call}. Its result, as JSON or text`;
}

function parseAnswer(request: InputRequest, input: string): InputResponse {
  if (request.kind === 'clientTool') return input ? { value: parseJsonOrText(input) } : DENY;
  if (/^a(?:lways)?$/i.test(input)) return { decision: 'always' };
  return /^y(?:es)?$/i.test(input) ? { decision: 'once' } : DENY;
}

function getUnattendedAnswer(request: InputRequest, { approve }: CommonOptions): InputResponse {
  if (request.kind === 'approval' && approve === 'all') return { decision: 'once' };
  const noticeFormatters = {
    approval: (tool: string) => `denied ${tool}${approve ? '' : '. Allow it with --approve all'}`,
    signIn: (connector: string) => `denied the sign-in to ${connector}, since there is no terminal to ask in`,
    clientTool: (tool: string) =>
      `cannot prompt for the client tool ${tool} without a terminal. Give its result with --stub`,
  };
  if (request.kind === 'budget') return DENY;
  const subject = 'tool' in request ? request.tool : request.connector;
  process.stderr.write(`agent-tree: ${escapeForTerminal(noticeFormatters[request.kind](subject))}.\n`);
  return DENY;
}

export const canPrompt = () => process.stdin.isTTY && process.stderr.isTTY;

/** Reads lines from standard input while the display is suspended. */
export class Prompter {
  readonly isInteractive = canPrompt();
  private reader: Interface | undefined;
  private lines: AsyncIterator<string> | undefined;

  constructor(private readonly display: RunDisplay) {}

  /** Undefined at the end of the input. */
  async readLine(prompt: string) {
    const resumeDisplay = this.display.suspend();
    if (this.isInteractive) process.stderr.write(escapeForTerminal(prompt));
    this.reader ??= createInterface({ input: process.stdin });
    this.lines ??= this.reader[Symbol.asyncIterator]();
    const line = await this.lines.next();
    resumeDisplay();
    return line.done ? undefined : line.value.trim();
  }

  close() {
    this.reader?.close();
  }
}

export async function askAboutStaleState(prompter: Prompter, { about, text, calls }: StaleResultPrompt) {
  if (!prompter.isInteractive) return undefined;
  const list = calls.map((call) => `  ${call}\n`).join('');
  const effects = STALE_CHOICES.map((choice) => `"${choice}" ${STALE_CHOICE_TEXTS[about][choice].effect}\n`);
  const input = await prompter.readLine(
    `${text}\n${list}${effects.join('')}Execute them [a]gain, run in [f]ull, [i]gnore this, or [S]top: `,
  );
  return STALE_CHOICES.find((choice) => input && choice.startsWith(input.toLowerCase()));
}

export function handleUserInput(run: Run, index: RunIndex, prompter: Prompter, options: CommonOptions) {
  const { isInteractive } = prompter;
  let isBusy = false;

  const readNextMessage = async () => {
    const message = await prompter.readLine(`\n${index.text}\n\n> `);
    if (message === undefined || (message === '' && isInteractive)) run.finish();
    else if (message) run.send(message);
  };

  const processPendingInput = async () => {
    if (isBusy) return;
    isBusy = true;
    while (run.inputRequests[0] || run.state === 'idle') {
      const [request] = run.inputRequests;
      if (!request) await readNextMessage();
      else if (!isInteractive || (request.kind === 'approval' && options.approve)) {
        run.answer(request.id, getUnattendedAnswer(request, options));
      } else
        run.answer(
          request.id,
          parseAnswer(request, (await prompter.readLine(`${formatPrompt(request)}: `)) ?? ''),
        );
    }
    isBusy = false;
  };

  run.onChange(() => void processPendingInput());
}
