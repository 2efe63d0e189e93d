import { getToolPythonPath, runProgram } from './tools.mjs';

const commandsByTask = {
  lint: [
    ['sdk', 'ruff', 'check'],
    ['sdk', 'ruff', 'format', '--check'],
    ['sdk', 'mypy'],
  ],
  test: [
    ['sdk', 'pytest', 'test/tap'],
    ['runtime', 'pytest', 'test/tap'],
  ],
};

const env = { ...process.env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' };
for (const [venv, ...moduleArgs] of commandsByTask[process.argv[2]]) {
  if (!runProgram(getToolPythonPath(venv), ['-m', ...moduleArgs], { env })) process.exitCode = 1;
}
