import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Returns the licence texts of the packages that contain `files`, the inputs of the bundles. */
export function generateNotices(files) {
  const packageDirectories = new Set(
    files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []),
  );
  const notices = [...packageDirectories].sort().map((directory) => {
    const readPackageFile = (name) => readFileSync(join(directory, name), 'utf8');
    const { name, version, license } = JSON.parse(readPackageFile('package.json'));
    const licenseFiles = readdirSync(directory).filter((file) => /^(?:licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...licenseFiles.map(readPackageFile)].join('\n\n');
  });
  return notices.join(`\n${'-'.repeat(72)}\n`);
}
