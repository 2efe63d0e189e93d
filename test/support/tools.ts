import { resolve } from 'node:path';
import { getToolPythonPath } from '../../scripts/tools.mjs';

/** Python with `mistralai-agents`, on runtime 0.1.10. */
export const sdkPython: string = getToolPythonPath('sdk');
/** Python with runtime 0.1.56 and no SDK. */
export const runtimePython: string = getToolPythonPath('runtime');
/** Python with the test double of the SDK (`sdk-double/`, as version 1.2.1), on runtime 0.1.56. */
export const releasedPython: string = getToolPythonPath('released');
/** Python 3.14 with the test double of the SDK (as version 1.1.0), on runtime 0.1.28. */
export const released11Python: string = getToolPythonPath('released-1.1');
export const cli = resolve('dist/cli.js');
