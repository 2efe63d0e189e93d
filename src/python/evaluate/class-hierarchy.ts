import type { ClassValue, Value } from '../values';
import type { InterpreterState } from './interpreter-state';

/** Bases that add no behaviour, or whose behaviour the evaluator implements. */
const SUPPORTED_BASES =
  /^(builtins\.object|abc\.ABC|typing(_extensions)?\.(Generic|Protocol|NamedTuple|TypedDict)|enum\.(Int|Str)?Enum|pydantic(_settings)?\.Base(Model|Settings))$/;

/** The hidden attribute that lists a class's direct subclasses. */
export const SUBCLASSES_ATTRIBUTE = '__subclasses__';

export function getMro(type: ClassValue): readonly Value[] {
  return [type, ...type.ancestors];
}

/**
 * Looks up `name` in the project classes of the MRO of `type`, starting after the class `after` if specified.
 */
export function findInClass(type: ClassValue, name: string, after?: ClassValue): Value | undefined {
  const mro = getMro(type);
  for (const ancestor of after ? mro.slice(mro.indexOf(after) + 1) : mro) {
    const value = ancestor.kind === 'class' && ancestor.attributes.get(name);
    if (value) return value;
    if (name === '__init__' && ancestor.kind === 'class' && ancestor.generatesInit) break;
  }
  return undefined;
}

/** Whether `type` has an unimplemented abstract method, so that instantiation may raise. */
export function isAbstract(state: InterpreterState, type: ClassValue): boolean {
  return getMro(type)
    .flatMap((candidate) => (candidate.kind === 'class' ? [...candidate.attributes.keys()] : []))
    .some((name) => {
      const member = findInClass(type, name);
      const origin = ((member?.kind === 'native' && member.wraps) || member)?.origin;
      return (
        origin?.kind === 'def' &&
        origin.decorators.some((candidate) => state.getSourceText(candidate).endsWith('abstractmethod'))
      );
    });
}

export function hasExternalAncestor(type: ClassValue, name: RegExp): boolean {
  return type.ancestors.some((ancestor) => ancestor.kind === 'external' && name.test(ancestor.name));
}

/** Returns the first base class whose source is not available to the evaluator. */
export function findExternalBase(type: ClassValue): Value | undefined {
  if (type.members) return undefined;
  return type.ancestors.find(
    (base) => base.kind !== 'class' && !(base.kind === 'external' && SUPPORTED_BASES.test(base.name)),
  );
}

/** Whether a base of unknown behaviour may change how instances act. */
export function hasOpaqueBase(state: InterpreterState, type: ClassValue): boolean {
  const base = findExternalBase(type);
  return base !== undefined && !(base.kind === 'external' && state.options.isPure(base.name));
}

/** Computes Python's method resolution order (MRO) by C3 linearization. */
export function linearizeBases(bases: readonly Value[]): Value[] {
  let mros = [...bases.map((base) => (base.kind === 'class' ? getMro(base) : [base])), bases];
  if (bases.length === 1) return [...(mros[0] ?? [])];
  const ancestors: Value[] = [];
  for (;;) {
    const heads = mros.flatMap((mro) => mro.slice(0, 1));
    // Python rejects a hierarchy in which no head qualifies.
    const next = heads.find((head) => mros.every((mro) => mro.indexOf(head) < 1)) ?? heads[0];
    if (!next) return ancestors;
    ancestors.push(next);
    mros = mros.map((mro) => mro.filter((ancestor) => ancestor !== next));
  }
}
