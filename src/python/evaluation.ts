import type { Files } from './files';
import type { OffsetSpan, Position } from './span';
import type { Module, Name, SyntaxNode, SyntaxProblem } from './syntax/ast';
import type { CallArguments, ExternalCall, FunctionValue, Unknown, Value } from './values';

export interface EvaluationOptions {
  readonly files: Files;
  readonly parser: { parse(file: string, text: string): Module };
  /** The project root. It is the working directory, and data files are read only from inside it. */
  readonly root: string;
  /** Search path for absolute imports, in order. */
  readonly importRoots: readonly string[];
  /** Whether the external with dotted `name` always imports, and neither mutates nor calls its arguments. */
  readonly isPure: (name: string) => boolean;
  /**
   * Whether `name` is a pure class that exposes its keyword arguments as attributes. It is not a dataclass.
   */
  readonly isRecord?: (name: string) => boolean;
  /** Attribute `name` of a pure call's result when no keyword sets it: a value, None or an empty list. */
  readonly getImplicitAttribute?: (call: ExternalCall, name: string) => Value | 'none' | 'list' | undefined;
  readonly library?: LibraryBehaviour;
}

/** Describes how the pure library's classes, identified by dotted name, treat their arguments. */
export interface LibraryBehaviour {
  /** Returns false only if `call` cannot raise. */
  mayReject(call: ExternalCall): boolean;
  storesAsTuple(name: string, keyword: string): boolean;
  /** Whether the argument for `keyword` is iterated more than once, which exhausts an iterator. */
  iteratesTwice(name: string, keyword: string): boolean;
  /** Returns the intended class if `name` is not in the library and is an evident typo. */
  suggestClassName(name: string, args: CallArguments): string | undefined;
}

/** An exception that aborts the import. */
export interface StaticImportFailure {
  readonly location: SyntaxNode;
  /** A sentence without a final period. */
  readonly reason: string;
  /** What could prevent the failure: a file that exists at run time, or code that runs before this import. */
  readonly unless?: 'file' | 'importer';
}

/** The state of one file after import. `call` and `runMain` add to the collections. */
export interface Evaluation {
  readonly file: string;
  /** The module's names, in the order in which they were first bound. */
  readonly globals: ReadonlyMap<string, Value>;
  /** Every call of a pure external, in any module, in execution order. */
  readonly calls: readonly ExternalCall[];
  /** The project's modules that were imported, this one included, by file. */
  readonly modules: ReadonlyMap<string, Module>;
  /** Every path that was read or probed. The result is valid until one is changed, created or deleted. */
  readonly dependencies: ReadonlySet<string>;
  /** Syntax errors in any of the modules, and modules that could not be read. */
  readonly errors: readonly SyntaxProblem[];
  /** Uncaught exceptions on the unconditional import path. Evaluation continues after each. */
  readonly crashes: readonly StaticImportFailure[];
  /** Names that had no value when they were read, outside any `try`. */
  readonly unboundNames: ReadonlyMap<Name, unknown>;
  /** Defined if Python always raises NameError: the file never binds `name`, or binds it later. */
  getUndefinedReason(name: Name): 'never' | 'later' | undefined;
  getGlobals(file: string): ReadonlyMap<string, Value> | undefined;
  /**
   * Calls a function as if nothing else had been called since the import. Parameters without a default
   * are unknown. An `async` function is awaited.
   */
  call(callee: Value): Value;
  /** Runs the file's `if __name__ == "__main__":` blocks and returns the pure calls that they make. */
  runMain(): readonly ExternalCall[];
  /** The module-level variables that a function, or one that it calls, changes or reads. */
  findGlobalUses(callee: FunctionValue): readonly GlobalUse[];
  /** Converts an opaque `value`, such as the result of an external call, to an unknown with a reason. */
  toUnknown(value: Value): Unknown;
  getSourceText(span: OffsetSpan): string;
  getPosition(file: string, offset: number): Position;
}

export interface GlobalUse {
  /** The module that binds the variable, as the function sees it. */
  readonly file: string;
  readonly name: string;
  /** Two uses share state when they have the same mutable value, or the same file and name. */
  readonly value: Value;
  /** `rebinds` is an assignment under `global`; `mutates` changes the object in place. */
  readonly access: 'reads' | 'mutates' | 'rebinds';
  readonly span: OffsetSpan;
}
