import { installChromium, installCodeServer, installNpmPackages, installPython } from './install.mjs';
import { RELEASED_VENVS, refreshSdkDouble } from './sdk-double.mjs';

await installNpmPackages();
// Without the OpenTelemetry pin, this release installs and then fails to import.
const sdkRequirements = ['mistralai-agents[bashkit,cli,observability]==1.1.0rc11', 'opentelemetry-sdk<1.45'];
await installPython('sdk', [...sdkRequirements, 'pytest', 'mypy', 'ruff', 'debugpy']);
await installPython('runtime', ['mistralai-vibe-harness==0.1.56', 'pytest']);
for (const [name, { runtimeVersion, extras, pythonVersion }] of Object.entries(RELEASED_VENVS)) {
  await installPython(name, [`mistralai-vibe-harness==${runtimeVersion}`, ...extras], pythonVersion);
}
refreshSdkDouble();
await installCodeServer();
await installChromium();
