import { loadRunEnvironment, type RunEnvironment } from './environment';
import { findInterpreter, type Interpreter, locatePython } from './interpreter';

export type LaunchEnvironment = Interpreter & RunEnvironment;

export const NO_PYTHON_MESSAGE = 'No Python was found. The Agents SDK needs Python 3.12 to 3.14.';

/** The interpreter and environment of a run from the command line. `python` is the value of `--python`. */
export function prepareLaunch({
  projectRoot,
  python,
}: {
  projectRoot: string;
  python?: string;
}): LaunchEnvironment {
  const interpreter = python
    ? { python: locatePython(python, process.cwd()), source: '--python' }
    : findInterpreter(projectRoot);
  if (!interpreter) throw new Error(`${NO_PYTHON_MESSAGE} Install it, or name one with --python.`);
  return { ...interpreter, ...loadRunEnvironment(projectRoot) };
}
