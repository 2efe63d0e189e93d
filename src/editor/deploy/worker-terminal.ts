import { type ChildProcess, spawn } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import treeKill from 'tree-kill';
import * as vscode from 'vscode';
import which from 'which';
import { formatCount } from '../../common/format-count';
import type { LaunchEnvironment } from '../../environment/prepare';
import { getWorkerEnvironment } from '../../otlp/worker-settings';
import { getRelativePath } from '../../project/paths';
import { Masker } from '../../trace/masking/masker';
import { escapeForTerminal } from '../../trace/terminal-text';
import type { Tree } from '../../tree/model';
import type { RuleFinding } from '../../tree/rules/finding';
import { escapeLinks } from '../notifications';
import type { TaskServices, WorkerCommand } from './worker-tasks';

interface WorkerJob {
  command: WorkerCommand;
  title: string;
  projectRoot: string;
  args: string[];
}

const CONTROL_C = '\x03';
/** Time between SIGINT and SIGKILL, in which the SDK can stop its worker cleanly. */
const STOP_GRACE_PERIOD_MS = 10_000;
const MAX_DIALOG_PROBLEMS = 4;

/** Sorts `shared-mutable-global` first, since no local run reveals it, then errors, then warnings. */
function sortByPriority(problems: readonly RuleFinding[]): RuleFinding[] {
  const getRank = ({ rule, severity }: RuleFinding) =>
    rule === 'shared-mutable-global' ? 0 : severity === 'error' ? 1 : 2;
  return problems.toSorted((a, b) => getRank(a) - getRank(b));
}

/** The pre-release installs `agents`; later releases document `mistral agents`. */
function findCommand({ python, env }: LaunchEnvironment): string[] | undefined {
  const searchPath = [dirname(python), join(dirname(python), 'Scripts')].join(delimiter);
  const agents = which.sync('agents', { path: searchPath, nothrow: true });
  const mistral = which.sync('mistral', {
    path: [searchPath, env.PATH ?? env.Path].join(delimiter),
    nothrow: true,
  });
  return agents ? [agents] : mistral ? [mistral, 'agents'] : undefined;
}

/** Shows the tree's problems, then runs the SDK's own command with its output masked. */
export class WorkerTerminal implements vscode.Pseudoterminal {
  private readonly writeEmitter = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.writeEmitter.event;
  private readonly closeEmitter = new vscode.EventEmitter<number>();
  readonly onDidClose = this.closeEmitter.event;
  private child: ChildProcess | undefined;
  private isStopped = false;

  constructor(
    private readonly job: WorkerJob,
    private readonly services: TaskServices,
  ) {}

  async open() {
    const code = await this.runJob().catch((error: Error) => {
      this.writeLine(error.message);
      return 1;
    });
    this.closeEmitter.fire(code);
  }

  handleInput(text: string) {
    if (text.includes(CONTROL_C)) this.close();
  }

  close() {
    this.isStopped = true;
    const { child } = this;
    const pid = child?.pid;
    if (!pid || child.exitCode !== null || child.signalCode !== null) return;
    treeKill(pid, 'SIGINT');
    const killTimer = setTimeout(() => treeKill(pid, 'SIGKILL'), STOP_GRACE_PERIOD_MS);
    child.once('exit', () => clearTimeout(killTimer));
  }

  private async runJob(): Promise<number> {
    const { analysis, environment, getReceiverUrl } = this.services;
    const { command, projectRoot } = this.job;
    const findEntryPoint = () =>
      analysis.trees.find((tree) => tree.entryPoint && tree.projectRoot === projectRoot);
    await analysis.waitUntilCurrent();
    const launch = await environment.prepareLaunch(
      { projectRoot, files: findEntryPoint()?.files ?? [] },
      { withKey: true },
    );
    await analysis.waitUntilCurrent();
    if (!launch || !(await this.confirmStart(findEntryPoint())) || this.isStopped) {
      this.writeLine('Nothing was started.');
      return 1;
    }
    const program = findCommand(launch);
    if (!program)
      throw new Error(
        `Cannot find the SDK's command in the environment of ${launch.python}. Install mistralai-agents[cli].`,
      );
    if (launch.redirectedBy && !launch.keySource) {
      this.writeLine(
        `A stored key is not passed on, since ${launch.redirectedBy} in .env names another server.`,
      );
    }
    const url = command === 'serve' ? getReceiverUrl() : undefined;
    if (url) this.writeLine(`Spans go to ${url}, with their content, and not to Studio.`);
    else if (command === 'serve')
      this.writeLine('To watch its runs here, use Listen for Traces and serve again.');
    return this.spawnCommand(program, {
      ...launch,
      env: { ...launch.env, ...(url && getWorkerEnvironment(url)) },
    });
  }

  /**
   * Deploy affects production, so it always requires confirmation. Serve requires it only if the check fails.
   */
  private async confirmStart(tree: Tree | undefined): Promise<boolean> {
    const { command, title, projectRoot } = this.job;
    const problems = tree ? sortByPriority(this.services.analysis.getProblems(tree.ref)) : [];
    const lines = problems.map(
      ({ span, message }) => `${getRelativePath(projectRoot, span.file)}:${span.line + 1}: ${message}`,
    );
    const isChecked = tree && !tree.stale;
    const summary = !isChecked
      ? 'The entry point could not be read, so it was not checked.'
      : `${tree.root.name} has ${lines.length > 0 ? formatCount(lines.length, 'problem') : 'no problems'}.`;
    this.writeLine([summary, ...lines, ''].join('\n'));
    if (command === 'serve' && isChecked && lines.length === 0) return true;

    const overflowLines = lines.length > MAX_DIALOG_PROBLEMS ? ['The terminal lists the rest.'] : [];
    const effectLines =
      command === 'deploy'
        ? ["Deploying builds the project's pushed commit and runs it on your Mistral account."]
        : [];
    const detail = escapeLinks(
      [...lines.slice(0, MAX_DIALOG_PROBLEMS), ...overflowLines, ...effectLines].join('\n\n'),
    );
    const confirmLabel = lines.length > 0 ? `${title} Anyway` : title;
    const showProblemsLabel = 'Show Problems';
    const buttons = lines.length > 0 ? [showProblemsLabel, confirmLabel] : [confirmLabel];
    const selectedLabel = await vscode.window.showWarningMessage(
      escapeLinks(summary),
      { modal: true, detail },
      ...buttons,
    );
    if (selectedLabel === showProblemsLabel)
      void vscode.commands.executeCommand('workbench.actions.view.problems');
    return selectedLabel === confirmLabel;
  }

  private spawnCommand(
    [program = '', ...leadingArgs]: string[],
    { env, secrets }: LaunchEnvironment,
  ): Promise<number> {
    const { command, args, projectRoot } = this.job;
    const masker = new Masker(secrets);
    const allArgs = [...leadingArgs, command, ...args];
    this.writeLine(masker.maskText(`> ${program} ${allArgs.join(' ')}\n`));
    const child = spawn(program, allArgs, {
      cwd: projectRoot,
      env: { ...env, PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8' },
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    });
    this.child = child;
    // An orphaned worker would keep accepting sessions after the window closes.
    const interruptChild = () => child.kill('SIGINT');
    process.once('exit', interruptChild);
    child.once('close', () => process.off('exit', interruptChild));
    for (const output of [child.stdout, child.stderr]) {
      const stream = masker.createStream();
      output.setEncoding('utf8');
      output
        .on('data', (chunk: string) => this.writeOutput(stream.push(chunk)))
        .on('end', () => this.writeOutput(stream.flush()));
    }
    return new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => resolve(code ?? (this.isStopped ? 0 : 1)));
    });
  }

  private writeLine(text: string) {
    this.writeOutput(`${escapeForTerminal(text)}\n`);
  }

  private writeOutput(text: string) {
    this.writeEmitter.fire(text.replace(/\r?\n/g, '\r\n'));
  }
}
