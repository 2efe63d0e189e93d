import { existsSync } from 'node:fs';
import which from 'which';

const executableNames = ['chromium', 'chromium-browser', 'google-chrome', 'chrome', 'msedge'];
const macExecutablePaths = ['Chromium', 'Google Chrome'].map(
  (app) => `/Applications/${app}.app/Contents/MacOS/${app}`,
);

/** The browser that drives the editor tests: `CHROMIUM` if set, else the first one installed. */
export function findChromium() {
  const executablePaths = executableNames.map((name) => which.sync(name, { nothrow: true }));
  return process.env.CHROMIUM ?? executablePaths.find(Boolean) ?? macExecutablePaths.find(existsSync);
}
