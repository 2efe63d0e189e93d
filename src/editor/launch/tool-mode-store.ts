/** Stores tool modes by tree, and preserves them when a tree is renamed or moved. Independent of `vscode`. */
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { decodeFromTransport, encodeForTransport } from '../../common/exact-json';
import { isInsideDirectory } from '../../python/files';
import type { ToolMode } from '../../run/api';
import { formatTreeKey } from '../../server/tree-key';
import { toolModeSchema } from '../../trace/events';
import { ALL_TOOLS } from '../../trace/tool-mode-lookup';
import type { TreeRef } from '../../tree/model';

/** Version 0.1.1 wrote only these keys. */
const MODES_PREFIX = 'toolModes:';
/** The keys of the trees that existed beside a tree when its modes were stored. */
const SIBLINGS_PREFIX = 'toolModeSiblings:';

export type ToolModeMap = Record<string, ToolMode>;

export interface KeyValueStorage {
  keys(): readonly string[];
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export interface WorkspaceTree {
  ref: TreeRef;
  projectRoot: string;
  /** False for a subagent that no root uses. */
  isRoot: boolean;
  listToolNames(): string[];
}

const ASK_MODE: ToolMode = { mode: 'ask' };
const modesSchema = z.record(z.string(), toolModeSchema.catch(ASK_MODE));
const siblingsSchema = z.array(z.string());

/** An invalid stored value may have been a stub, so it falls back to Ask First. */
function parseModes(stored: unknown): ToolModeMap {
  try {
    return stored === undefined ? {} : modesSchema.parse(decodeFromTransport(stored));
  } catch {
    return { [ALL_TOOLS]: ASK_MODE };
  }
}

const filterModes = (modes: ToolModeMap, includes: (tool: string) => boolean): ToolModeMap =>
  Object.fromEntries(Object.entries(modes).filter(([tool]) => includes(tool)));

/** A tool on which the tables disagree gets Ask First. */
function mergeModes(tables: ToolModeMap[]): ToolModeMap {
  const merged = new Map<string, ToolMode>();
  for (const [tool, mode] of tables.flatMap((table) => Object.entries(table))) {
    merged.set(tool, isDeepStrictEqual(merged.get(tool) ?? mode, mode) ? mode : ASK_MODE);
  }
  return Object.fromEntries(merged);
}

/**
 * The modes of a tree that no longer exists apply to its successors: the trees that have appeared since. They
 * are computed on each read, so a partially typed name or a branch switch loses no data.
 */
export class ToolModeStore {
  constructor(
    private readonly storage: KeyValueStorage,
    private readonly getTrees: () => readonly WorkspaceTree[],
  ) {}

  get(ref: TreeRef): ToolModeMap {
    const key = formatTreeKey(ref);
    const inheritedModes = this.findOrphans().map(({ modesBySuccessor }) => modesBySuccessor.get(key) ?? {});
    return { ...mergeModes(inheritedModes), ...this.readModes(key) };
  }

  async set(ref: TreeRef, tool: string, mode: ToolMode): Promise<void> {
    // Inherited modes become each successor's own, or a tool that is set to Real would inherit its stub again.
    const orphans = this.findOrphans().filter(({ modesBySuccessor }) =>
      modesBySuccessor.has(formatTreeKey(ref)),
    );
    const successors = this.getTrees().filter((tree) =>
      orphans.some(({ modesBySuccessor }) => modesBySuccessor.has(formatTreeKey(tree.ref))),
    );
    const tables = new Map(successors.map((tree) => [formatTreeKey(tree.ref), this.get(tree.ref)]));
    const { [tool]: _, ...others } = this.get(ref);
    const isDefault = mode.mode === 'real' && !Object.hasOwn(others, ALL_TOOLS);
    tables.set(formatTreeKey(ref), isDefault ? others : { ...others, [tool]: mode });
    const updates = [...tables].flatMap(([key, modes]) => [
      this.writeModes(key, modes),
      this.storage.update(SIBLINGS_PREFIX + key, this.listTreeKeys()),
    ]);
    for (const { key, modesBySuccessor } of orphans) {
      const inheritedTools = [...modesBySuccessor.values()].flatMap(Object.keys);
      updates.push(
        this.writeModes(
          key,
          filterModes(this.readModes(key), (name) => !inheritedTools.includes(name)),
        ),
      );
    }
    await Promise.all(updates);
  }

  /** Adds the siblings that version 0.1.1 did not store. Call it once the workspace's trees are known. */
  async migrate(): Promise<void> {
    const keys = this.listTreeKeys();
    const unmigrated = keys.filter(
      (key) => this.storage.get(MODES_PREFIX + key) !== undefined && !this.getSiblings(key),
    );
    await Promise.all(unmigrated.map((key) => this.storage.update(SIBLINGS_PREFIX + key, keys)));
  }

  private readModes(key: string) {
    return parseModes(this.storage.get(MODES_PREFIX + key));
  }

  private writeModes(key: string, modes: ToolModeMap) {
    const isEmpty = Object.keys(modes).length === 0;
    return this.storage.update(MODES_PREFIX + key, isEmpty ? undefined : encodeForTransport(modes));
  }

  private listTreeKeys() {
    return this.getTrees().map(({ ref }) => formatTreeKey(ref));
  }

  private getSiblings(key: string) {
    return siblingsSchema.safeParse(this.storage.get(SIBLINGS_PREFIX + key)).data;
  }

  private findOrphans() {
    const existingKeys = new Set(this.listTreeKeys());
    return this.storage
      .keys()
      .filter((key) => key.startsWith(MODES_PREFIX))
      .map((key) => key.slice(MODES_PREFIX.length))
      .filter((key) => !existingKeys.has(key))
      .map((key) => ({ key, modesBySuccessor: this.distributeModes(key) }));
  }

  /** A successor gets only the modes of its own tools, since a mode that matches no tool stops a run. */
  private distributeModes(orphanKey: string) {
    const { modes, successors } = this.findSuccessors(orphanKey);
    return new Map(
      successors.map((tree) => {
        const toolNames = new Set([ALL_TOOLS, ...tree.listToolNames()]);
        return [formatTreeKey(tree.ref), filterModes(modes, (name) => toolNames.has(name))];
      }),
    );
  }

  private findSuccessors(orphanKey: string) {
    const modes = this.readModes(orphanKey);
    const siblings = this.getSiblings(orphanKey);
    const roots = this.getTrees().filter(({ isRoot }) => isRoot);
    const rootsInProject = roots.filter(({ projectRoot }) => isInsideDirectory(projectRoot, orphanKey));
    if (!siblings) return { modes, successors: rootsInProject.length > 0 ? rootsInProject : roots };
    const newRoots = roots.filter(({ ref }) => !siblings.includes(formatTreeKey(ref)));
    if (newRoots.length > 0) return { modes, successors: newRoots };
    // The tree was either deleted or renamed to a sibling's name; the two cases are indistinguishable.
    const guardedTools = Object.keys(modes).filter((tool) => modes[tool]?.mode !== 'real');
    return {
      modes: Object.fromEntries(guardedTools.map((tool) => [tool, ASK_MODE])),
      successors: rootsInProject,
    };
  }
}
