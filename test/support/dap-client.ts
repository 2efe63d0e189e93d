import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node';
import { cli, sdkPython } from './tools';

/** A Debug Adapter Protocol client for `agent-tree dap`. */
export class DapClient {
  readonly events = [];
  readonly process;
  private readonly writer;
  private readonly responseHandlers = new Map();
  private readonly consumedEvents = new Set();
  private readonly waiters = new Set<() => void>();
  private readonly exited;
  private seq = 0;

  constructor(directory: string, env: Record<string, string> = {}) {
    this.process = spawn(process.execPath, [cli, 'dap'], {
      cwd: directory,
      env: { PATH: process.env.PATH, HOME: directory, AGENTS_SDK_TELEMETRY_ENABLED: 'false', ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.exited = once(this.process, 'exit');
    onTestFinished(async () => {
      this.process.stdin.end();
      await this.exited;
    });
    this.writer = new StreamMessageWriter(this.process.stdin);
    new StreamMessageReader(this.process.stdout).listen((message) => {
      if (message.type === 'response') return this.responseHandlers.get(message.request_seq)(message);
      this.events.push(message);
      for (const notifyWaiter of this.waiters) notifyWaiter();
    });
  }

  async request(command: string, args = {}) {
    const seq = ++this.seq;
    const response = new Promise((resolve) => this.responseHandlers.set(seq, resolve));
    await this.writer.write({ type: 'request', seq, command, arguments: args });
    const { success, body, message } = await Promise.race([
      response,
      this.exited.then(() => ({ message: `The debug adapter exited before it responded to ${command}.` })),
    ]);
    if (!success) throw new Error(message);
    return body;
  }

  /** Resolves with the first unconsumed event whose name is in `names`. */
  waitForEvent(...names: string[]) {
    return new Promise((resolve) => {
      const checkEvents = () => {
        const event = this.events.find(
          (candidate) => names.includes(candidate.event) && !this.consumedEvents.has(candidate),
        );
        if (!event) return;
        this.consumedEvents.add(event);
        this.waiters.delete(checkEvents);
        resolve(event);
      };
      this.waiters.add(checkEvents);
      checkEvents();
    });
  }

  async launch(config, configure = async () => {}) {
    await this.request('initialize', { adapterID: 'agent-tree' });
    await this.request('launch', { program: 'main.py', python: sdkPython, ...config });
    await configure();
    await this.request('configurationDone');
  }

  /** Waits for the next stop, and reads its stack. */
  async waitForStop() {
    const { event, body } = await this.waitForEvent('stopped', 'terminated');
    if (event !== 'stopped') throw new Error(`The run ended without stopping:\n${this.output}`);
    const { stackFrames } = await this.request('stackTrace', { threadId: body.threadId });
    return { ...body, frames: stackFrames, names: stackFrames.map(({ name }) => name) };
  }

  async resumeUntilStop(command: 'continue' | 'next' | 'stepIn' | 'stepOut', { threadId }) {
    await this.request(command, { threadId });
    return this.waitForStop();
  }

  async continueToExit({ threadId }) {
    await this.request('continue', { threadId });
    const { event } = await this.waitForEvent('stopped', 'terminated');
    if (event === 'stopped') throw new Error('The run stopped again.');
    return (await this.waitForEvent('exited')).body.exitCode;
  }

  async evaluate(expression: string) {
    return (await this.request('evaluate', { expression, context: 'repl' })).result;
  }

  async getScopeVariables(frame, name: string) {
    const { scopes } = await this.request('scopes', { frameId: frame.id });
    return this.getVariables(scopes.find((scope) => scope.name === name));
  }

  async getVariables({ variablesReference }) {
    const { variables } = await this.request('variables', { variablesReference });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  get output() {
    return this.events.flatMap(({ event, body }) => (event === 'output' ? [body.output] : [])).join('');
  }
}
