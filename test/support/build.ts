import { execFileSync } from 'node:child_process';
import { refreshSdkDouble } from '../../scripts/sdk-double.mjs';

/** Tests of the CLI and the tap use what is in `dist`. */
export function setup() {
  refreshSdkDouble();
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
