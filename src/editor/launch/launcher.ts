import * as vscode from 'vscode';
import type { Run, RunRequest, RunTarget } from '../../run/api';
import type { RunFailure } from '../../trace/events';
import { isSameTreeRef, type Tree, type TreeRef } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { type EnvironmentService, requireTrust } from '../environment/environment-service';
import type { RunManager } from '../history/run-manager';
import type { NotificationButtons } from '../notifications';
import { getSetting } from '../settings';
import { getConfiguredBudget } from './budget';
import { showRunFailure } from './explain-failure';
import { notifyInputRequests } from './input-notifications';
import { requestStoredModes } from './stored-tool-modes';
import type { ToolModeService } from './tool-modes';

/** Describes a run. `Launcher` adds the interpreter, the environment and the run file path. */
export interface LaunchPlan {
  projectRoot: string;
  /** The tree whose files are saved before the run, and whose graph shows the activity. */
  tree?: TreeRef;
  /** Other files to save first. */
  files?: readonly string[];
  /** Overrides the project's interpreter. */
  python?: string;
  request: Pick<RunRequest, 'mode' | 'target'> & Partial<RunRequest>;
  /** Called each time that the plan starts, before the run's first event. */
  onStart?(run: Run, path: string): void;
  /** Failure kinds that `onStart` reports, so the launcher does not. */
  handledFailures?: readonly RunFailure['kind'][];
  /** Keeps the run out of the trace, the Runs view and notifications. The request then has `recordTo`. */
  isHidden?: boolean;
}

export function createLaunchPlan(tree: Tree, mode: RunRequest['mode'], target: RunTarget): LaunchPlan {
  return { projectRoot: tree.projectRoot, tree: tree.ref, request: { mode, target } };
}

interface StartOptions {
  /** Called after the user fixes the environment. */
  retry?(): unknown;
  /** Request fields for this run only, which Run Again must not reuse. */
  overrides?: Partial<RunRequest>;
}

const IMPORT_NOTICE_SEEN_KEY = 'importNoticeSeen';

/** Starts every run of the extension. */
export class Launcher {
  private readonly activeRuns = new Set<Run>();
  private readonly plans = new WeakMap<Run, LaunchPlan>();
  private readonly startEmitter = new vscode.EventEmitter<{ plan: LaunchPlan; run: Run }>();
  /** Fires before the run's first event. */
  readonly onDidStart = this.startEmitter.event;
  lastPlan: LaunchPlan | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly services: {
      analysis: Analysis;
      environment: EnvironmentService;
      runs: RunManager;
      toolModes: ToolModeService;
    },
  ) {}

  /** Returns undefined if the run did not start. The user has then been notified of the reason. */
  async start(
    plan: LaunchPlan,
    { retry = () => this.start(plan), overrides }: StartOptions = {},
  ): Promise<Run | undefined> {
    const { analysis, environment, runs } = this.services;
    const { projectRoot, tree, request } = plan;
    const isLive = request.mode === 'live';
    if (!requireTrust() || (request.mode === 'rehearsal' && !(await this.confirmFirstRehearsal())))
      return undefined;
    await analysis.waitUntilCurrent();
    const files = [...(plan.files ?? []), ...((tree && analysis.findTree(tree)?.files) ?? [])];
    const launch = await environment.prepareLaunch(
      { projectRoot, files },
      { withKey: isLive, python: plan.python, retry },
    );
    if (!launch) return undefined;

    if (!plan.isHidden) this.finishIdleRuns(tree);
    const { startRun } = await import('../../run/run');
    const recordTo = runs.createRunPath();
    const run = startRun({
      python: launch.python,
      env: launch.env,
      secrets: launch.secrets,
      keyIsStored: launch.keySource === 'storage',
      projectRoot,
      distDirectory: this.context.asAbsolutePath('dist'),
      recordTo,
      processPool: environment.processPool,
      budget: isLive
        ? getConfiguredBudget(runs.prices, request.target.kind === 'agent' ? 'ask' : 'warn')
        : undefined,
      ...request,
      // The current tool modes take precedence over those of a recording.
      ...(isLive && this.applyStoredModes(plan)),
      allowSideEffects:
        request.allowSideEffects ?? getSetting('allowSideEffects', vscode.Uri.file(projectRoot)),
      ...overrides,
    });
    this.activeRuns.add(run);
    void run.ended.then(() => this.activeRuns.delete(run));
    plan.onStart?.(run, recordTo);
    this.startEmitter.fire({ plan, run });
    if (plan.isHidden) return run;

    this.lastPlan = plan;
    void vscode.commands.executeCommand('setContext', 'agentTree.hasRun', true);
    this.plans.set(run, plan);
    runs.addStartedRun(run, { path: recordTo, tree });
    notifyInputRequests(run, runs);
    void run.ended.then(({ failure }) => {
      if (failure && !plan.handledFailures?.includes(failure.kind))
        void showRunFailure(
          {
            failure,
            launch,
            projectRoot,
            retry,
            showTrace: () => runs.revealRun(run),
            buttons: this.createRemoveModeButton(plan, failure),
          },
          environment,
        );
    });
    return run;
  }

  getPlan(run: Run): LaunchPlan | undefined {
    return this.plans.get(run);
  }

  async stopAll(): Promise<void> {
    this.services.environment.processPool.dispose();
    const runs = [...this.activeRuns];
    for (const run of runs) run.stop();
    await Promise.all(runs.map((run) => run.ended));
  }

  /** The user's own program may run any tree of its project. */
  private listTreeRefs({ tree, projectRoot, request }: LaunchPlan): TreeRef[] {
    const { trees } = this.services.analysis;
    const projectTrees =
      request.target.kind === 'agent'
        ? []
        : trees.filter((candidate) => candidate.projectRoot === projectRoot);
    return [...projectTrees.map(({ ref }) => ref), ...(tree ? [tree] : [])];
  }

  private applyStoredModes(plan: LaunchPlan): Pick<RunRequest, 'tools' | 'optionalTools'> {
    const { analysis, toolModes } = this.services;
    const refs = this.listTreeRefs(plan);
    const { tools, optionalTools } = requestStoredModes(
      Object.fromEntries(refs.flatMap((ref) => Object.entries(toolModes.get(ref)))),
      refs.flatMap((ref) => analysis.findTree(ref) ?? []),
      plan.request.target.kind !== 'agent',
    );
    return { tools: { ...plan.request.tools, ...tools }, optionalTools };
  }

  /** The inspector has no row for a deleted tool, so its stored mode can be removed only here. */
  private createRemoveModeButton(
    plan: LaunchPlan,
    { kind, names: [name] = [] }: RunFailure,
  ): NotificationButtons {
    const { toolModes } = this.services;
    if (kind !== 'badRequest' || name === undefined) return {};
    const refs = this.listTreeRefs(plan).filter((ref) => Object.hasOwn(toolModes.get(ref), name));
    const removeMode = () => Promise.all(refs.map((ref) => toolModes.set(ref, name, { mode: 'real' })));
    return refs.length > 0 ? { [`Remove the Mode of ${name}`]: removeMode } : {};
  }

  /** An idle conversation keeps a Python process alive, so the next run of `tree` ends it. */
  private finishIdleRuns(tree: TreeRef | undefined): void {
    for (const run of this.activeRuns) {
      const runTree = this.plans.get(run)?.tree;
      if (run.state === 'idle' && tree && runTree && isSameTreeRef(tree, runTree)) run.finish();
    }
  }

  private async confirmFirstRehearsal(): Promise<boolean> {
    if (this.context.globalState.get(IMPORT_NOTICE_SEEN_KEY)) return true;
    const detail =
      'It calls no model, and your tools only if you ask for that. But it imports your file, so the code at its top level does run. An agent that is started there is rehearsed too.\n\nThis is shown once.';
    const selectedButton = await vscode.window.showInformationMessage(
      'A rehearsal is free and needs no key.',
      { modal: true, detail },
      'Rehearse',
    );
    if (selectedButton) await this.context.globalState.update(IMPORT_NOTICE_SEEN_KEY, true);
    return selectedButton !== undefined;
  }
}
