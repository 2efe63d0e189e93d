import { isBuiltinName } from '../standard-names';
import type { Module } from '../syntax/ast';
import { findFreeNames, getScopeBindings, getVisibleScopes } from './names';

const KEYWORDS = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from
  global if import in is lambda nonlocal not or pass raise return try while with yield`.split(/\s+/),
);

export const isBuiltin = (id: string) => isBuiltinName(id) || /^__\w+__$/.test(id);

export const isIdentifier = (id: string) =>
  /^[\p{XID_Start}_]\p{XID_Continue}*$/u.test(id) && id === id.normalize('NFKC') && !KEYWORDS.has(id);

/**
 * Converts `Route planner` or `routePlanner` to `route_planner`. Prepends `fallbackPrefix` if the result does
 * not start with a letter.
 */
export function toSnakeCase(text: string, fallbackPrefix: string): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .match(/[a-z\d]+/g);
  const id = words?.slice(0, 6).join('_') ?? '';
  return /^[a-z]/.test(id) ? id : [fallbackPrefix, id].filter(Boolean).join('_');
}

/** Whether binding `id` at `offset` would shadow or rebind an existing name. */
export function isNameInUse(module: Module, id: string, offset: number): boolean {
  if (KEYWORDS.has(id) || isBuiltin(id)) return true;
  if (!module.text.includes(id)) return false;
  const isBound = getVisibleScopes(module, offset).some((scope) => getScopeBindings(scope).has(id));
  return isBound || findFreeNames(module.body).some((name) => name.id === id);
}

/** Returns the first unused name of `id`, `id_suffix`, `id_suffix_2` and so on. */
export function generateUniqueName(module: Module, id: string, offset: number, suffix?: string): string {
  const stem = suffix && isNameInUse(module, id, offset) ? `${id}_${suffix}` : id;
  let name = stem;
  for (let count = 2; isNameInUse(module, name, offset); count++) name = `${stem}_${count}`;
  return name;
}
