import type { Tree } from '../model';
import { detectRelease, RELEASES, type Release } from '../releases';
import type { InstalledSdk } from './keywords';

/** The SDK that a tree runs on. Both methods may read the disk, so call them only to confirm a violation. */
export interface SdkTarget {
  getRelease(): Release;
  getSdk(): InstalledSdk | undefined;
}

export function createSdkTarget({ apiVariant }: Tree, findSdk: () => InstalledSdk | undefined): SdkTarget {
  let cache: { sdk: InstalledSdk | undefined } | undefined;
  const getSdk = () => {
    cache ??= { sdk: findSdk() };
    return cache.sdk;
  };
  return { getRelease: () => detectRelease({ apiVariant, getVersion: () => getSdk()?.version }), getSdk };
}

/** One target per release, for finding what any release rejects. */
export const ALL_TARGETS: readonly SdkTarget[] = Object.values(RELEASES).map((release) => ({
  getRelease: () => release,
  getSdk: () => undefined,
}));
