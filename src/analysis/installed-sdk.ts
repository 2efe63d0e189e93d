/** Reads which keywords an interpreter's SDK takes, from its source. Nothing is run. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFromDisk } from '../project/project-files';
import type { PythonParser } from '../python/syntax/parser';
import type { InstalledSdk } from '../tree/rules/keywords';
import { findAcceptedKeywords } from './installed-keywords';

const METADATA = /^mistralai_agents-(.+)\.dist-info$/;
const RUNTIME_METADATA = /^mistralai_vibe_harness-.+\.dist-info$/;

/** Keyed by the dist-info directory, whose name changes with an upgrade. */
const sdkCache = new Map<string, InstalledSdk>();

function findSdkMetadata(python: string): { packages: string; metadata: string } | undefined {
  try {
    for (const packages of findSitePackages(python)) {
      const metadata = readdirSync(packages).find((name) => METADATA.test(name));
      if (metadata) return { packages, metadata };
    }
  } catch {
    // An environment that cannot be read proves nothing about its SDK.
  }
  return undefined;
}

export function getInstalledSdkVersion(python: string): string | undefined {
  return METADATA.exec(findSdkMetadata(python)?.metadata ?? '')?.[1];
}

export function getInstalledSdk(python: string, parser: PythonParser): InstalledSdk | undefined {
  const installation = findSdkMetadata(python);
  if (!installation) return undefined;
  const { packages, metadata } = installation;
  const key = join(packages, metadata);
  try {
    if (!sdkCache.has(key)) sdkCache.set(key, readRelease(packages, metadata, parser));
  } catch {
    // A RECORD file that cannot be read proves nothing about a keyword.
  }
  return sdkCache.get(key);
}

/** Python is in `bin` or `Scripts`, or for conda on Windows at the top of its environment. */
function findSitePackages(python: string): string[] {
  const prefix = dirname(dirname(python));
  const lib = join(prefix, 'lib');
  const versions = existsSync(lib) ? readdirSync(lib).filter((name) => name.startsWith('python3')) : [];
  return [...versions.map((name) => join(lib, name)), join(prefix, 'Lib'), join(dirname(python), 'Lib')]
    .map((directory) => join(directory, 'site-packages'))
    .filter((directory) => existsSync(directory));
}

/** Keywords are resolved lazily, per name. */
function readRelease(packages: string, metadata: string, parser: PythonParser): InstalledSdk {
  const listRecordedFiles = (directory: string | undefined) =>
    (directory &&
      readFromDisk(join(packages, directory, 'RECORD'))?.match(/^mistralai\/[\w/]+\.py(?=,)/gm)) ||
    [];
  const sdkFiles = listRecordedFiles(metadata);
  const runtimeFiles = listRecordedFiles(readdirSync(packages).find((name) => RUNTIME_METADATA.test(name)));
  const keywordCache = new Map<string, ReadonlySet<string> | undefined>();
  const getAcceptedKeywords = (name: string) => {
    // The runtime package defines the completion configs.
    const files = name.endsWith('CompletionConfig') ? [...sdkFiles, ...runtimeFiles] : sdkFiles;
    if (!keywordCache.has(name)) keywordCache.set(name, findAcceptedKeywords(name, files, packages, parser));
    return keywordCache.get(name);
  };
  return { version: METADATA.exec(metadata)?.[1] ?? '', keywords: { get: getAcceptedKeywords } };
}
