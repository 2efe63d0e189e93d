import type { ClassValue, Value } from '../values';

/** Anything with named values that can be assigned: a scope, an instance, a class. */
export interface Namespace {
  readonly allocationId: number;
  readonly attributes: Map<string, Value>;
}

export class Scope implements Namespace {
  readonly attributes = new Map<string, Value>();
  readonly module: Scope;
  /** The target scope of each name declared `global` or `nonlocal`. */
  redirectedNames: Map<string, Scope> | undefined;
  /** Names that an undecided condition may have left unbound. */
  maybeUnbound: Set<string> | undefined;
  /** The external modules of `from x import *`. */
  starImports: string[] | undefined;
  /** For the body of a class: what `super()` starts from. */
  definedClass: ClassValue | undefined;
  /** For the body of a function: the `self` that `super()` is bound to. */
  firstArgument: Value | undefined;
  /** For the body of a context manager: what runs at its `yield`. */
  managedBlock: ((entered: Value) => void) | undefined;
  /** For the body of a class: its name. */
  className: string | undefined;
  /** For the body of a generator: the lists and dicts that it has yielded. */
  yields: { value: Value; hasChanged: () => boolean }[] | undefined;

  constructor(
    readonly kind: 'module' | 'class' | 'function' | 'comprehension',
    readonly allocationId: number,
    readonly file: string,
    readonly parent?: Scope,
  ) {
    this.module = parent?.module ?? this;
  }

  /** Returns the scope whose binding of `name` is visible from this scope. */
  findDefiningScope(name: string): Scope | undefined {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      if (scope.kind === 'class' && scope !== this) continue;
      const owner = scope.redirectedNames?.get(name) ?? scope;
      if (owner.attributes.has(name)) return owner;
    }
    return undefined;
  }

  /** Applies Python's private name mangling: inside class `C`, `__name` becomes `_C__name`. */
  mangleName(name: string): string {
    if (!name.startsWith('__') || name.endsWith('__')) return name;
    if (this.className === undefined) return this.parent?.mangleName(name) ?? name;
    return `_${this.className.replace(/^_+/, '')}${name}`;
  }

  lookUpName(name: string): Value | undefined {
    return this.attributes.get(name) ?? this.findDefiningScope(name)?.attributes.get(name);
  }
}
