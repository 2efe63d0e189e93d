import type { Json } from '../common/exact-json';
import { FIELDS, type FieldId } from '../tree/fields';
import { formatFieldState, formatFieldValue } from '../tree/format';
import type { ResolvedNode, ResolvedTree } from '../tree/inherit';
import type { TreeValue } from '../tree/model';
import { createScalar, findUnknown } from '../tree/values';
import { formatInstanceLabel, type Instance } from './span';

/** A runtime setting of an instance, compared with the value that its node declares. */
export interface SettingComparison {
  field: FieldId;
  real: string;
  /** `filled`: the declared value is not statically known. Absent if the instance has no node. */
  verdict?: 'same' | 'filled' | 'differs';
  declared?: string;
  /** The origin of the declared value, or the reason for the difference. */
  note?: string;
  /** Set when the setting has its default value, in the source and in the run. */
  isDefault?: true;
}

const MAX_VALUE_WIDTH = 400;

function toFieldValue(real: Json): TreeValue | undefined {
  if (Array.isArray(real)) return { kind: 'list', items: real.map((name) => ({ name: String(name) })) };
  return typeof real === 'bigint' || (typeof real === 'object' && real !== null)
    ? undefined
    : createScalar(real);
}

function isEqualValue(declared: TreeValue, real: TreeValue) {
  if (declared.kind === 'scalar') return real.kind === 'scalar' && declared.value === real.value;
  if (declared.kind !== 'list' || real.kind !== 'list') return false;
  const serializeNames = ({ items }: typeof real) => JSON.stringify(items.map(({ name }) => name).sort());
  return serializeNames(declared) === serializeNames(real);
}

function compareField(field: FieldId, real: TreeValue, node: ResolvedNode) {
  const { value, from } = node.fields[field];
  if (findUnknown(value)) return 'filled';
  if (value.kind === 'object' || isEqualValue(value, real)) return 'same';
  // If no agent declares a value, the SDK chooses one at run time.
  return from === null && value.kind === 'scalar' && value.value === null ? 'filled' : 'differs';
}

/** Returns the node of `instance`, or of its nearest ancestor if it is ad hoc. */
export function findNearestNode(instance: Instance | undefined): string | undefined {
  return instance && (instance.node ?? findNearestNode(instance.parent));
}

/** Finds the nearest of `instance` and its ancestors that was not started by its declared parent. */
function findReparentedInstance(instance: Instance | undefined, tree: ResolvedTree): Instance | undefined {
  if (!instance?.parent) return undefined;
  const declaredParent = instance.node === null ? undefined : tree.byPath.get(instance.node)?.parent;
  if (declaredParent && declaredParent.path !== findNearestNode(instance.parent)) return instance;
  return findReparentedInstance(instance.parent, tree);
}

/** Returns the settings of `instance` in `FIELDS` order, compared with its node in `tree` if there is one. */
export function compareSettings(instance: Instance, tree?: ResolvedTree): SettingComparison[] {
  const node = instance.node === null ? undefined : tree?.byPath.get(instance.node);
  const reparented = tree && findReparentedInstance(instance, tree);
  return FIELDS.flatMap(({ id: field, inheritance }): SettingComparison[] => {
    const setting = instance.settings[field];
    const value = setting === undefined || inheritance === 'own' ? undefined : toFieldValue(setting);
    if (!value) return [];
    const real = formatFieldValue(field, value, MAX_VALUE_WIDTH);
    if (!node || !tree) return [{ field, real }];
    const verdict = compareField(field, value, node);
    const note =
      verdict === 'differs' && reparented?.parent
        ? `${formatInstanceLabel(reparented)} inherits from ${formatInstanceLabel(reparented.parent)}, which started it`
        : formatFieldState(field, node.fields[field], tree);
    const { value: declaredValue, state, cause, replaced } = node.fields[field];
    const hasOverride = cause !== undefined || (replaced !== undefined && replaced.from !== null);
    const isDefault = verdict === 'same' && state === 'default' && !hasOverride;
    const declared = formatFieldValue(field, declaredValue, MAX_VALUE_WIDTH);
    return [{ field, real, verdict, declared, note, ...(isDefault && { isDefault }) }];
  });
}

const deviationCache = new WeakMap<Instance, { tree: ResolvedTree; settings: SettingComparison[] }>();

/**
 * Returns the settings that differ from `tree` or are unknown in it. Memoized: a live run calls this for
 * every batch.
 */
export function getSettingDeviations(instance: Instance, tree: ResolvedTree) {
  const cached = deviationCache.get(instance);
  if (cached?.tree === tree) return cached.settings;
  const settings = compareSettings(instance, tree).filter(({ verdict }) => verdict && verdict !== 'same');
  deviationCache.set(instance, { tree, settings });
  return settings;
}
