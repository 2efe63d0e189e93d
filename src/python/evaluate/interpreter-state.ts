import type { EvaluationOptions, StaticImportFailure } from '../evaluation';
import { EVALUATION_LIMITS, type LimitCode, type PROBE_STEP_BUDGET } from '../limits';
import type { OffsetSpan } from '../span';
import type { Module, Name, SyntaxNode, SyntaxProblem } from '../syntax/ast';
import type {
  Caller,
  DictValue,
  ExternalCall,
  FunctionValue,
  InstanceValue,
  ModuleValue,
  Unknown,
  Value,
} from '../values';
import type { JoinPoint } from './branching';
import { Heap } from './heap';
import type { DeferredReads } from './lazy';
import type { ConditionalImport } from './run-once';
import type { Namespace } from './scope';
import { filterAliases } from './value-factories';

export interface ActiveCall extends Caller {
  readonly outer: ActiveCall | undefined;
  readonly depth: number;
  readonly parameters: readonly Value[];
  /** The number of branches with an unknown condition that were executing when the call began. */
  readonly openPaths: number;
}

export interface ExceptionGuard {
  /** The construct that would suppress a library's argument validation error, if any. */
  readonly suppressedBy: ExternalCall['caughtBy'];
}

type UnknownDetails = Pick<Unknown, 'fallback' | 'branches' | 'aliases'>;

const STEPS_PER_UNKNOWN = 10;

/**
 * Thrown when `steps` exceeds `stepLimit` by another `EVALUATION_LIMITS.stepsPerStatement` while unwinding.
 */
export class StepLimitError {}

/** The mutable state of one abstract interpretation. */
export class InterpreterState {
  readonly heap = new Heap((steps) => this.consumeSteps(steps));
  readonly calls: ExternalCall[] = [];
  readonly modules = new Map<string, Module>();
  readonly modulesByFile = new Map<string, ModuleValue>();
  readonly modulesByName = new Map<string, ModuleValue>();
  /** The files whose import is in progress. */
  readonly importing = new Set<string>();
  /** Modules that were first imported on an undecided path, by file. */
  readonly conditionalImports = new Map<string, ConditionalImport>();
  /** Project packages in which an imported module was not found. */
  readonly incompletePackages = new Set<string>();
  /** Calls whose coroutine is awaited directly. */
  readonly awaitedCalls = new Set<SyntaxNode>();
  /** Maps the result of each unawaited coroutine to a predicate for whether its inputs have changed. */
  readonly pendingCoroutines = new Map<Value, () => boolean>();
  readonly dependencies = new Set<string>();
  readonly errors: SyntaxProblem[] = [];
  readonly crashes = new Map<SyntaxNode, StaticImportFailure>();
  /** The variables that the program sets in `os.environ`. */
  readonly environment: Namespace = { allocationId: 0, attributes: new Map() };
  /** Maps an unknown to the alternative assumed for it while `tryOperation` retries. */
  readonly assumptions = new Map<Value, Value>();
  /** Functions whose recursion did not end. */
  readonly divergentFunctions = new Set<FunctionValue>();
  /** Maps each `__dict__` to the object that owns it. */
  readonly dictOwners = new Map<DictValue, InstanceValue | ExternalCall>();
  /** Names that were unbound when read, and whether the import performs that read unconditionally. */
  readonly unboundNames = new Map<Name, boolean>();
  caller: ActiveCall | undefined;
  /** The block of a `with`, for the generator that is about to be called as its manager. */
  managedBlock: ((entered: Value) => void) | undefined;
  /** Set while evaluating code that Python runs lazily, such as a generator body. */
  deferredReads: DeferredReads | undefined;
  /** The join point of the innermost `try`, which receives exceptions. */
  exceptionTarget: JoinPoint | undefined;
  /** Set inside any `try` or `with` that may stop an exception, in the importing modules too. */
  guard: ExceptionGuard | undefined;
  /** The condition that most recently could not be decided. */
  lastUnknownCause: Unknown | undefined;
  /** Counts the operations that might have raised. */
  possibleRaiseCount = 0;
  /** The number of open snapshots that only roll back a probe, and represent no undecided path. */
  probeSnapshotCount = 0;
  steps = 0;
  stepBudget: typeof PROBE_STEP_BUDGET = EVALUATION_LIMITS;
  private stepLimit = EVALUATION_LIMITS.stepsPerStatement;

  /** The entries of `sys.path` that belong to the project. */
  readonly importRoots: string[];

  constructor(
    readonly file: string,
    readonly options: EvaluationOptions,
  ) {
    this.importRoots = [...options.importRoots];
  }

  consumeSteps(steps: number): void {
    this.steps += steps;
    if (this.steps > this.stepLimit + EVALUATION_LIMITS.stepsPerStatement) throw new StepLimitError();
  }

  /** Lets cleanup run to completion. Applies until the next `resetStepLimit`. */
  disableStepLimit(): void {
    this.stepLimit = Number.POSITIVE_INFINITY;
  }

  get isUndecided(): boolean {
    return this.heap.openSnapshots.length > this.probeSnapshotCount;
  }

  /** Once true, calls and loops are skipped, and their possible effects become unknown. */
  get isExhausted(): boolean {
    return this.steps > this.stepLimit;
  }

  /**
   * Gives each top-level statement its own budget, so that one expensive statement does not affect the
   * others.
   */
  resetStepLimit(): void {
    const remainingSteps = Math.max(
      this.stepBudget.steps - this.steps,
      EVALUATION_LIMITS.minStepsPerStatement,
    );
    this.stepLimit = this.steps + Math.min(this.stepBudget.stepsPerStatement, remainingSteps);
  }

  /** Throws as `Files.read` does. */
  read(path: string): string | undefined {
    this.dependencies.add(path);
    return this.options.files.read(path);
  }

  getSourceText({ file, start, end }: OffsetSpan): string {
    return this.modules.get(file)?.text.slice(start, end) ?? '';
  }

  createUnknown(
    location: SyntaxNode,
    reason: string,
    details?: UnknownDetails & Pick<Unknown, 'limit'>,
  ): Unknown {
    return {
      kind: 'unknown',
      origin: location,
      expression: this.getSourceText(location),
      reason,
      limit: undefined,
      cause: location,
      ...details,
    };
  }

  /** Creates an unknown at `location` with the reason and cause of `source`. */
  deriveUnknown(
    location: SyntaxNode,
    source: Value,
    details: UnknownDetails = { aliases: filterAliases([source]) },
  ): Unknown {
    this.consumeSteps(STEPS_PER_UNKNOWN);
    const { reason, limit, cause } = this.toUnknown(source);
    return {
      kind: 'unknown',
      origin: location,
      expression: this.getSourceText(location),
      reason,
      limit,
      cause,
      ...details,
    };
  }

  /** Creates the result of an operation that raises, or may raise, in Python. */
  createFailure(location: SyntaxNode, reason: string, limit?: LimitCode): Unknown {
    const result = this.createUnknown(location, reason, { limit });
    this.recordPossibleRaise(result);
    return result;
  }

  recordPossibleRaise(cause: Value): void {
    this.possibleRaiseCount++;
    this.exceptionTarget?.mergePath(undefined, this.toUnknown(cause));
  }

  toUnknown(value: Value): Unknown {
    if (value.kind === 'unknown') return value;
    return this.createUnknown(value.origin, getOpaqueReason(this, value), { aliases: [value] });
  }

  /** Returns a clause that explains why the external `name` is not analyzed. */
  getUnanalyzedReason(name: string): string {
    const [topLevelName = ''] = name.split('.');
    return this.incompletePackages.has(topLevelName)
      ? `which was not found in the project's package ${topLevelName}`
      : 'which is outside the project';
  }
}

function getOpaqueReason(state: InterpreterState, value: Value): string {
  if (value.kind !== 'call' && value.kind !== 'external')
    return 'It cannot be evaluated without running the code';
  const name = value.name.replace(/^builtins\./, '');
  return `It comes from ${name}${value.kind === 'call' ? '()' : ''}, ${state.getUnanalyzedReason(value.name)}`;
}
