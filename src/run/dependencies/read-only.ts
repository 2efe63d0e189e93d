import { readFromDisk } from '../../project/project-files';
import { readPyproject } from '../../project/pyproject';
import type { StartedStep } from '../responder';

const READ_ONLY_SANDBOX_TOOLS = new Set(['file_system.read_file', 'process.list', 'process.output']);

/** The names under `read-only` in `[tool.agent-tree]`. An invalid pyproject.toml declares none. */
export function loadReadOnlyNames(projectRoot: string): ReadonlySet<string> {
  return new Set(readPyproject(projectRoot, { read: readFromDisk }).readOnlyNames);
}

/** The tool or the hook classes that `step` runs. A hook's step is named `Class, Class.method`. */
export function getCalleeNames({ kind, name }: StartedStep) {
  return kind === 'hook' ? name.slice(0, name.lastIndexOf('.')).split(', ') : [name];
}

export function isDeclaredReadOnly(step: StartedStep, readOnlyNames: ReadonlySet<string>) {
  if (step.origin === 'sandbox' && READ_ONLY_SANDBOX_TOOLS.has(step.name)) return true;
  return getCalleeNames(step).every((name) => readOnlyNames.has(name) || readOnlyNames.has(`client.${name}`));
}
