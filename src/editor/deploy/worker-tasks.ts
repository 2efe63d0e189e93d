/** Serve and Deploy, as tasks. */
import { basename, resolve } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { getRelativePath, toProjectPath } from '../../project/paths';
import type { Tree } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { registerRowCommand } from '../commands';
import { type EnvironmentService, requireTrust } from '../environment/environment-service';
import { pickTree } from '../launch/pick-tree';
import { showNotification } from '../notifications';
import type { Selection } from '../selection';

const TASK_TYPE = 'agent-tree';
const TITLES = { serve: 'Serve', deploy: 'Deploy' };
const NO_ENTRY_POINT_MESSAGE =
  'The SDK serves and deploys a project\'s entry point: `agent` in main.py, or entrypoint = "module:name" under [tool.mistralai.agents] in pyproject.toml. This project has none.';

const taskDefinitionSchema = z.object({
  command: z.enum(['serve', 'deploy']),
  project: z.string().optional(),
  args: z.array(z.string()).optional(),
});
export type WorkerCommand = z.infer<typeof taskDefinitionSchema>['command'];

export interface TaskServices {
  analysis: Analysis;
  selection: Selection;
  environment: EnvironmentService;
  /** Returns the OTLP receiver's URL, or undefined if it is not listening. */
  getReceiverUrl(): string | undefined;
}

/**
 * Uses a `CustomExecution`, so that problems are reported however the task is started, and the API key stays
 * out of the task definition, which other extensions can read.
 */
function createExecution(workspaceFolder: vscode.WorkspaceFolder, services: TaskServices) {
  return new vscode.CustomExecution(async (resolvedDefinition) => {
    const { command, project = '.', args = [] } = taskDefinitionSchema.parse(resolvedDefinition);
    const { WorkerTerminal } = await import('./worker-terminal');
    const projectRoot = toProjectPath(resolve(workspaceFolder.uri.fsPath, project));
    return new WorkerTerminal({ command, title: TITLES[command], projectRoot, args }, services);
  });
}

function createTask(command: WorkerCommand, { projectRoot }: Tree, services: TaskServices) {
  const workspaceFolder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(projectRoot));
  if (!workspaceFolder) return undefined;
  const project = getRelativePath(workspaceFolder.uri.fsPath, projectRoot);
  const name = project ? `${TITLES[command]} ${basename(project)}` : TITLES[command];
  const taskDefinition = { type: TASK_TYPE, command, ...(project && { project }) };
  const task = new vscode.Task(
    taskDefinition,
    workspaceFolder,
    name,
    'Agent Tree',
    createExecution(workspaceFolder, services),
    [],
  );
  task.presentationOptions = { panel: vscode.TaskPanelKind.Dedicated, clear: true };
  return task;
}

export function registerWorkerTasks(services: TaskServices): vscode.Disposable {
  const { analysis, selection } = services;
  const commands = taskDefinitionSchema.shape.command.options;
  const getEntryPoints = () => analysis.trees.filter(({ entryPoint }) => entryPoint);
  const startTask = async (command: WorkerCommand, argument: unknown) => {
    if (!requireTrust()) return;
    await analysis.waitUntilCurrent();
    const [firstEntryPoint, secondEntryPoint] = getEntryPoints();
    const selectedTree =
      firstEntryPoint && !secondEntryPoint && !argument
        ? firstEntryPoint
        : await pickTree(analysis, selection, argument);
    if (!selectedTree) return;
    const entryPointTree = getEntryPoints().find(
      ({ projectRoot }) => projectRoot === selectedTree.projectRoot,
    );
    const task = entryPointTree && createTask(command, entryPointTree, services);
    if (task) await vscode.tasks.executeTask(task);
    else
      void showNotification(
        'info',
        entryPointTree ? "Open the project's folder first." : NO_ENTRY_POINT_MESSAGE,
      );
  };
  return vscode.Disposable.from(
    ...commands.map((command) =>
      registerRowCommand(command, (argument?: unknown) => startTask(command, argument)),
    ),
    vscode.tasks.registerTaskProvider(TASK_TYPE, {
      async provideTasks() {
        await analysis.waitUntilCurrent();
        return getEntryPoints().flatMap((tree) =>
          commands.flatMap((command) => createTask(command, tree, services) ?? []),
        );
      },
      resolveTask({ definition: taskDefinition, scope, name }) {
        const workspaceFolder = typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0];
        if (!workspaceFolder || !taskDefinitionSchema.safeParse(taskDefinition).success) return undefined;
        return new vscode.Task(
          taskDefinition,
          scope ?? workspaceFolder,
          name,
          'Agent Tree',
          createExecution(workspaceFolder, services),
          [],
        );
      },
    }),
  );
}
