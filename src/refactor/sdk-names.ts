import type { EditBuilder } from '../python/edit/edit-builder';
import { ensureReference, findImportedReference, listVisibleImports } from '../python/edit/imports';
import type { OffsetSpan } from '../python/span';

const SDK_MODULES = ['mistralai.agents', 'mistralai.agents.agents'];

/**
 * Returns a reference to the SDK's `member` in the file's import style, such as `agents.Subagent` or
 * `Subagent`.
 */
export function ensureSdkReference(builder: EditBuilder, location: OffsetSpan, member: string): string {
  const imports = listVisibleImports(builder, location);
  for (const module of SDK_MODULES) {
    const existing = findImportedReference(imports, { module, member });
    if (existing) return existing;
  }
  const memberImport = imports.find(({ module, member }) => member && SDK_MODULES.includes(module));
  if (memberImport)
    return memberImport.member === '*'
      ? member
      : ensureReference(builder, location, { module: memberImport.module, member });
  // This line works on every release of the SDK.
  return `${ensureReference(builder, location, { module: 'mistralai.agents', member: 'agents' })}.${member}`;
}
