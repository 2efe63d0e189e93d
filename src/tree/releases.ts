/**
 * Behaviour that differs between SDK releases. Keyword paths are in fields.ts, constructors in
 * rules/signatures.ts.
 */
import { compare, valid } from '@renovatebot/pep440';
import type { Tree } from './model';

/** `documented` is 1.1 and later. `rc11` is the pre-release, up to 1.1.0rc11. */
export type ReleaseId = 'documented' | 'rc11';

export interface Release {
  id: ReleaseId;
  /** The import statement that a new file gets. */
  importStatement: string;
  /** False when the release line is still gaining keywords and choices. */
  isFrozen: boolean;
  /** A plain function in `tools` becomes a tool. */
  acceptsPlainFunctionTools: boolean;
  /** A tool's first, positional-only parameter can be a `ToolCallbackContext`. */
  supportsToolContext: boolean;
  /** A `Hook` subclass takes its Pydantic fields as keywords. */
  hooksAreModels: boolean;
  /** `temperature` and `reasoning_effort` can be passed with `completion`, and replace its values. */
  acceptsSettingsWithCompletion: boolean;
  /** The root converts a numeric string, and any agent's `temperature` converts a string or a boolean. */
  coercesNumbers: boolean;
  /** The lowest `auto_compact_threshold` for any model. */
  minCompactionThreshold: number;
  /** `auto_compact_threshold=0`, the default, disables compaction, and `None` is rejected on the root. */
  canDisableCompaction: boolean;
  acceptsDotInRootName: boolean;
  /** A subagent can start with `sandbox_access="none"` inside a sandbox. */
  acceptsNoAccessInSandbox: boolean;
  /** The `reasoning_effort` values that the root rejects, each with its nearest accepted value. */
  rejectedReasoningEfforts: ReadonlyMap<string, string>;
  /** The `reasoning_effort` values that the SDK stores under another name, for `provider` if it does so for only one. */
  reasoningAliases: { provider?: string; names: ReadonlyMap<string, string> };
  /** `thinking` of an Anthropic completion config that does not set it. `null` leaves it to the model. */
  defaultAnthropicThinking: string | null;
  /** A permission pattern needs a namespace or a wildcard, and must match a tool of that namespace. */
  validatesPermissionPatterns: boolean;
}

export const RELEASES: Readonly<Record<ReleaseId, Release>> = {
  documented: {
    id: 'documented',
    importStatement: 'from mistralai import agents',
    isFrozen: false,
    acceptsPlainFunctionTools: true,
    supportsToolContext: true,
    hooksAreModels: true,
    acceptsSettingsWithCompletion: true,
    coercesNumbers: false,
    minCompactionThreshold: 10_000,
    canDisableCompaction: false,
    acceptsDotInRootName: false,
    acceptsNoAccessInSandbox: true,
    rejectedReasoningEfforts: new Map(),
    reasoningAliases: {
      names: new Map([
        ['none', 'off'],
        ['minimal', 'low'],
      ]),
    },
    defaultAnthropicThinking: null,
    validatesPermissionPatterns: true,
  },
  rc11: {
    id: 'rc11',
    importStatement: 'from mistralai.agents import agents',
    isFrozen: true,
    acceptsPlainFunctionTools: false,
    supportsToolContext: false,
    hooksAreModels: false,
    acceptsSettingsWithCompletion: false,
    coercesNumbers: true,
    minCompactionThreshold: 50_000,
    canDisableCompaction: true,
    acceptsDotInRootName: true,
    acceptsNoAccessInSandbox: false,
    rejectedReasoningEfforts: new Map([
      ['off', 'none'],
      ['max', 'xhigh'],
    ]),
    reasoningAliases: {
      provider: 'anthropic',
      names: new Map([
        ['none', 'off'],
        ['minimal', 'low'],
        ['xhigh', 'max'],
      ]),
    },
    defaultAnthropicThinking: 'off',
    validatesPermissionPatterns: false,
  },
};

/** Later release candidates already have most of the documented API. */
const FIRST_VERSION_AFTER_RC11 = '1.1.0rc12.dev0';

export interface ReleaseEvidence {
  /** The release that the code is written for, when its imports or keywords show it. */
  apiVariant?: ReleaseId;
  /** The installed version of `mistralai-agents`. Called only without `apiVariant`, since it may read the disk. */
  getVersion?(): string | undefined;
}

/** By `apiVariant`, else by the installed version, else the documented release. */
export function detectRelease({ apiVariant, getVersion }: ReleaseEvidence): Release {
  if (apiVariant) return RELEASES[apiVariant];
  const version = valid(getVersion?.() ?? '');
  return RELEASES[version && compare(version, FIRST_VERSION_AFTER_RC11) < 0 ? 'rc11' : 'documented'];
}

/** `tree`, with the installed release where its code does not show one. */
export function addInstalledRelease(tree: Tree, getVersion: () => string | undefined): Tree {
  return tree.apiVariant ? tree : { ...tree, installedRelease: detectRelease({ getVersion }).id };
}
