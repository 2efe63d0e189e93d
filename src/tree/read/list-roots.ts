/** Deduplicates and orders the roots of many files. */
import { escapeRegExp } from 'es-toolkit/string';
import { createRangeMapper } from '../../python/edit/move-range';
import { type Files, tryReadFile } from '../../python/files';
import type { FileTrees } from './file-trees';
import type { Root } from './roots';

export interface ListedRoot {
  source: FileTrees;
  root: Root;
}

/** A root whose locations are mapped to the current text. */
type LocatedRoot = ListedRoot & Pick<Root, 'identity' | 'probedFunction' | 'callStack'>;

/**
 * Agents are identified across files by offset, so a last valid tree's offsets are mapped to the current
 * text.
 */
function createLocationMapper({ evaluation }: FileTrees, files: Files): (locations: string) => string {
  const mappers = [...evaluation.modules].flatMap(([file, { text }]) => {
    const currentText = tryReadFile(files, file) ?? '';
    const pattern = currentText !== text && new RegExp(`(?<=${escapeRegExp(file)}:)\\d+`, 'g');
    return pattern ? [{ pattern, move: createRangeMapper(text, currentText) }] : [];
  });
  return (locations) =>
    mappers.reduce(
      (mapped, { pattern, move }) =>
        mapped.replace(pattern, (offset) => String(move(Number(offset), Number(offset) + 1)[0])),
      locations,
    );
}

export function listRoots(sources: readonly FileTrees[], files: Files): ListedRoot[] {
  const attached = new Set<string>();
  const candidates = sources.flatMap((source) => {
    const mapLocations = sources.length > 1 ? createLocationMapper(source, files) : String;
    for (const identity of source.attachedIdentities) attached.add(mapLocations(identity));
    return source.roots.map((root): LocatedRoot => {
      const { identity, probedFunction, callStack } = root;
      return {
        source,
        root,
        identity: mapLocations(identity),
        probedFunction: probedFunction && mapLocations(probedFunction),
        callStack: callStack.map(mapLocations),
      };
    });
  });
  const isEntryPoint = ({ source, root }: ListedRoot) => source.isEntryPoint(root);
  const builders = new Set(
    candidates.filter(({ root }) => root.kind === 'builder').map(({ probedFunction }) => probedFunction),
  );

  // A called function is listed only with its actual arguments. A call from a test hides only functions of
  // that test file.
  const collectCalledFunctions = (predicate: (candidate: ListedRoot) => boolean) =>
    new Set(
      candidates
        .filter(predicate)
        .flatMap(({ source, probedFunction, callStack }) =>
          callStack.filter(
            (location) =>
              location !== probedFunction &&
              (!source.role.testFile || location.startsWith(`${source.file}:`)),
          ),
        ),
    );
  const calledForVariable = collectCalledFunctions(({ root }) => root.kind === 'variable');
  const called = collectCalledFunctions(({ root }) => root.kind !== 'unattached');

  const owners = new Map<string, ListedRoot>();
  const getOwnershipPriority = (candidate: ListedRoot) =>
    isEntryPoint(candidate) ? 2 : Number(candidate.root.isCreatedInFile);
  for (const candidate of candidates) {
    const owner = owners.get(candidate.identity);
    if (!owner || getOwnershipPriority(candidate) > getOwnershipPriority(owner))
      owners.set(candidate.identity, candidate);
  }

  const isSeparateTree = (candidate: LocatedRoot): boolean => {
    const { root, identity, probedFunction = '', callStack } = candidate;
    if (isEntryPoint(candidate)) return true;
    if (owners.get(identity)?.source !== candidate.source) return false;
    switch (root.kind) {
      case 'variable':
        return true;
      case 'unattached':
        return !attached.has(identity);
      case 'builder':
        return !calledForVariable.has(probedFunction);
      case 'local':
        return (
          !called.has(probedFunction) &&
          !callStack.some((location) => location !== probedFunction && builders.has(location))
        );
    }
  };
  const getSortRank = (candidate: ListedRoot) =>
    isEntryPoint(candidate)
      ? 0
      : candidate.source.role.testFile
        ? 3
        : candidate.root.kind === 'unattached'
          ? 2
          : 1;
  return candidates.filter(isSeparateTree).sort((a, b) => getSortRank(a) - getSortRank(b));
}
