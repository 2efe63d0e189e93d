/** Converts the arguments of `agent-tree run` to a run request. */

import { statSync } from 'node:fs';
import { splitProgram } from '../analysis/split-program';
import type { Json } from '../common/exact-json';
import { tryParseJson } from '../common/json-or-text';
import { toProjectPath } from '../project/paths';
import { findProjectRoot } from '../project/project';
import { REHEARSAL_MESSAGE, type RunRequest, type RunTarget } from '../run/api';
import { createRouteToNode } from '../run/responders/isolated-run';
import { createBaseRequest } from './run-defaults';
import type { CommonOptions } from './run-options';

export interface RunOptions extends CommonOptions {
  message?: string[];
  rehearse?: boolean;
  chat?: boolean;
  module?: string;
  input?: string[];
  stub?: string[];
  only?: string;
  model?: string;
}

const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

function parseNamedValue(option: string, text: string): [string, Json | undefined] {
  const [, name = '', json] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
  if (!name) throw new Error(`${option} ${text}: the name is missing. Use NAME=JSON.`);
  const value = json === undefined ? undefined : tryParseJson(json);
  if (json === undefined || value !== undefined) return [name, value];
  throw new Error(`${option} ${name}: the value is not JSON. Text needs quotes: ${name}='"some text"'.`);
}

/** The tool modes for the values of `--stub`. */
export function parseStubs(values: readonly string[] = []): RunRequest['tools'] {
  const stubs = values.map((text) => parseNamedValue('--stub', text));
  return Object.fromEntries(stubs.map(([name, value]) => [name, { mode: 'return', value }]));
}

/** `FILE:NAME` needs no analysis, and a plain file only to choose among its roots. */
async function findAgent(program: string) {
  const { path: inputPath, variable } = splitProgram(program);
  if (variable && isFile(inputPath)) return { file: toProjectPath(inputPath), variable };
  const { resolveProgram } = await import('../analysis/open-trees');
  try {
    const { tree } = await resolveProgram(program);
    return tree.importable ? tree.ref : { file: tree.ref.file };
  } catch (error) {
    // Python may find an agent that static analysis missed, or report a better error.
    if (!isFile(program) || !program.endsWith('.py')) throw error;
    return { file: toProjectPath(program) };
  }
}

async function resolveTarget(
  file: string | undefined,
  args: string[],
  options: RunOptions,
): Promise<RunTarget> {
  const { module, message = [], chat, input = [] } = options;
  const isAgentRun = message.length > 0 || chat || options.only !== undefined || input.length > 0;
  if (module !== undefined) {
    if (isAgentRun) throw new Error('--module runs your own program, which sends its own messages.');
    return { kind: 'module', module, args: file === undefined ? args : [file, ...args] };
  }
  if (file !== undefined && !isAgentRun && isFile(file))
    return { kind: 'script', file: toProjectPath(file), args };
  if (args.length > 0)
    throw new Error(
      `Unexpected argument "${args[0]}". Arguments are accepted only when running a script or a module.`,
    );
  if (message.some((text) => !text.trim())) throw new Error('A message cannot be empty.');
  const agent = await findAgent(file ?? '.');
  const firstMessage = message[0] ?? (options.rehearse ? REHEARSAL_MESSAGE : undefined);
  if (firstMessage === undefined) throw new Error('Give the agent a message with -m.');
  const inputs = input.map((text) => parseNamedValue('--input', text)).map(([id, value = {}]) => [id, value]);
  const sessionInputs = inputs.length > 0 ? Object.fromEntries(inputs) : undefined;
  return {
    kind: 'agent',
    ...agent,
    message: firstMessage,
    laterMessages: message.slice(1),
    sessionInputs,
    keepOpen: chat,
  };
}

function parseIsolatedRun({ only, model }: RunOptions) {
  const route = createRouteToNode(only ?? '');
  if (route.length === 0 && model !== undefined)
    throw new Error('--model is for a subagent that runs alone, with --only.');
  return route.length > 0 ? { route, model } : undefined;
}

export async function createRunRequest(
  file: string | undefined,
  args: string[],
  options: RunOptions,
): Promise<RunRequest> {
  const tools = parseStubs(options.stub);
  const target = await resolveTarget(file, args, options);
  const projectRoot = target.kind === 'module' ? toProjectPath('.') : findProjectRoot(target.file);
  const mode = options.rehearse ? 'rehearsal' : 'live';
  return {
    ...createBaseRequest(projectRoot, options),
    target,
    mode,
    only: parseIsolatedRun(options),
    tools,
  };
}
