/** Tries an operation's strategies, and accepts only one whose edited code evaluates to the expected tree. */

import { groupBy } from '../common/group-by';
import { cleanUpEdit } from '../python/edit/cleanup';
import { EditBuilder } from '../python/edit/edit-builder';
import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import type { OffsetSpan } from '../python/span';
import { resolveTree } from '../tree/inherit';
import { isUnattached, type Tree } from '../tree/model';
import { checkTree } from '../tree/rules/check';
import { findSharedAncestor, unshareDeclaration } from './copies';
import type { EditOperation, EditStep, EditStrategy } from './operation';
import type { TreeSnapshot } from './snapshot';
import {
  compareSignature,
  createTreeSignature,
  type SignatureComparison,
  type TreeSignature,
} from './tree-signature';

export interface EditSolution {
  snapshot: TreeSnapshot;
  /** For each agent's path, the one that it had before any step. New agents have none. */
  formerPaths: ReadonlyMap<string, string>;
  select: string;
  /** The number of other agents that changed because they share the edited code. */
  sharedAgentCount: number;
  otherReference?: OffsetSpan;
  /** The user's other trees that changed. */
  otherTrees: { before: Tree; after: Tree }[];
  placeholder?: EditBuilder['placeholder'];
}

export function createInitialSolution(snapshot: TreeSnapshot): EditSolution {
  const formerPaths = new Map(resolveTree(snapshot.tree).nodes.map(({ path }) => [path, path]));
  return { snapshot, formerPaths, select: '', sharedAgentCount: 0, otherTrees: [] };
}

interface Solutions {
  /** Changes nothing but what was asked. */
  isolated?: EditSolution;
  /** Edits shared code, which affects all of its users. */
  shared?: EditSolution;
  rejection?: EditRejectedError;
}

interface SolveOptions {
  scope?: 'all' | 'one';
  /** Throws `EditRejectedError` to reject a solution. */
  validate?(solution: EditSolution): EditSolution;
}

export function solveStep(base: EditSolution, step: EditStep, { scope, validate }: SolveOptions): Solutions {
  const solutions: Solutions = {};
  const operation = step(base.snapshot);
  for (const strategy of operation.strategies) {
    const candidate = catchRejection(() => applyStrategy(base, operation, strategy));
    const solution =
      candidate instanceof EditRejectedError || !validate
        ? candidate
        : catchRejection(() => validate(candidate));
    if (candidate instanceof EditRejectedError) solutions.rejection ??= candidate;
    // A validation error is more informative than a failed strategy, so it takes precedence.
    else if (solution instanceof EditRejectedError) solutions.rejection = solution;
    else if (solution.sharedAgentCount === 0 && !solution.otherReference)
      return { ...solutions, isolated: solution };
    else solutions.shared ??= solution;
    if (solutions.shared && scope === 'all') return solutions;
  }
  const sharedPath = scope !== 'all' && findSharedAncestor(base.snapshot, operation.affectedPaths);
  const unshared = sharedPath
    ? catchRejection(() => applyIsolated(base, (snapshot) => unshareDeclaration(snapshot, sharedPath)))
    : undefined;
  if (!unshared || unshared instanceof EditRejectedError) return solutions;
  return { ...solutions, isolated: solveStep(unshared, step, { scope: 'one', validate }).isolated };
}

/** The solution that changes nothing else. */
export function solveIsolated(base: EditSolution, step: EditStep): EditSolution {
  const { isolated, rejection } = solveStep(base, step, { scope: 'one' });
  if (isolated) return isolated;
  throw rejection ?? new EditRejectedError('This edit cannot be applied without also changing other agents.');
}

function applyIsolated(base: EditSolution, step: EditStep): EditSolution {
  const operation = step(base.snapshot);
  const [strategy] = operation.strategies;
  const solution = strategy && applyStrategy(base, operation, strategy);
  if (solution?.sharedAgentCount === 0) return solution;
  throw new EditRejectedError('The shared declaration cannot be copied.');
}

function applyStrategy(base: EditSolution, operation: EditOperation, strategy: EditStrategy): EditSolution {
  const before = base.snapshot;
  const builder = new EditBuilder(before);
  strategy.write(builder);
  cleanUpEdit(builder);
  const snapshot = before.withEdits(builder);

  const byPath = new Map<string, TreeSignature>();
  const root = createTreeSignature(before.tree.root, byPath);
  const getSignature = (path: string) => byPath.get(path) ?? root;
  const target = operation.applyToSignature(getSignature);
  const { nodes, differences } = compareSignature(root, snapshot.tree.root);
  const strictSignatures = new Set([target, ...operation.affectedPaths.map(getSignature)]);
  for (const path of operation.affectedPaths)
    ignoreDerivedInstructions(
      differences,
      operation,
      getSignature(getListOwnerPath(before, operation, path)),
    );
  const others = findChangedTrees(before, snapshot, builder);
  const mismatch = [...differences, ...others.flatMap((other) => [...other.differences])].find(
    ([signature, fields]) =>
      strictSignatures.has(signature) ||
      !(strategy.editsOrigin || fields.every((id) => operation.fields.includes(id))),
  );
  const select = nodes.get(target)?.path;
  if (mismatch || select === undefined) {
    const { node } = before.getAgent(operation.affectedPaths[0] ?? '');
    const problem =
      mismatch && !strictSignatures.has(mismatch[0])
        ? `also change ${mismatch[1][0]} of ${mismatch[0].name}`
        : 'evaluate to a different value';
    const reason = `Cannot apply the edit automatically: the edited code would ${problem}. Edit the code manually.`;
    throw new EditRejectedError(
      reason,
      node.declaredFields[operation.fields[0] ?? 'name']?.span ?? node.span,
    );
  }

  const formerPaths = new Map<string, string>();
  for (const [{ originalPath }, { path }] of nodes) {
    const formerPath = originalPath === undefined ? undefined : base.formerPaths.get(originalPath);
    if (formerPath !== undefined) formerPaths.set(path, formerPath);
  }
  return {
    snapshot,
    formerPaths,
    select,
    sharedAgentCount: others.reduce(
      (sum, other) => sum + other.differences.size,
      base.sharedAgentCount + differences.size,
    ),
    otherReference: strategy.otherReference ?? base.otherReference,
    otherTrees: [...base.otherTrees, ...others],
    placeholder: builder.placeholder ?? base.placeholder,
  };
}

/** Returns the path of the agent whose subagent list, or one of whose subagents, the operation changes. */
function getListOwnerPath(snapshot: TreeSnapshot, { fields }: EditOperation, subject: string): string {
  return fields.includes('subagents') ? subject : (snapshot.getAgent(subject).parent?.path ?? subject);
}

/** A parent's instructions may be derived from its subagents, so a change in them is expected. */
function ignoreDerivedInstructions(
  differences: SignatureComparison['differences'],
  { fields }: EditOperation,
  parent: TreeSignature,
): void {
  if (!fields.includes('instructions') && String(differences.get(parent)) === 'instructions')
    differences.delete(parent);
}

function findChangedTrees(base: TreeSnapshot, editedSnapshot: TreeSnapshot, builder: EditBuilder) {
  const trees = base.findOtherTrees(builder.texts.keys());
  const edited = base.project.analyser.previewTrees(
    editedSnapshot.texts,
    trees.map(({ ref }) => ref),
  );
  return trees.flatMap((before, index) => {
    const after = edited[index];
    // An unattached subagent is no longer a separate tree once it has a parent.
    if (!after && isUnattached(before)) return [];
    if (!after)
      throw new EditRejectedError(`The edit would break the tree ${before.root.name}.`, before.root.span);
    const { differences } = compareSignature(createTreeSignature(before.root), after.root);
    return differences.size > 0 ? { before, after, differences } : [];
  });
}

/** Rejects a solution that introduces an error in any tree. */
export function rejectNewErrors(before: TreeSnapshot, solution: EditSolution): EditSolution {
  for (const trees of [{ before: before.tree, after: solution.snapshot.tree }, ...solution.otherTrees]) {
    const currentErrors = groupErrorsByRule(trees.after);
    const previousErrors = currentErrors.size > 0 ? groupErrorsByRule(trees.before) : currentErrors;
    for (const [rule, errors] of currentErrors) {
      const old = previousErrors.get(rule) ?? [];
      if (errors.length <= old.length) continue;
      const added =
        errors.find(({ message }) => !old.some((other) => other.message === message)) ?? errors[0];
      const formerPath =
        trees.before === before.tree ? solution.formerPaths.get(added?.path ?? '') : undefined;
      const location = formerPath === undefined ? undefined : before.getAgent(formerPath).node.span;
      throw new EditRejectedError(`That would add an error. ${added?.message}`, location);
    }
  }
  return solution;
}

function groupErrorsByRule(tree: Tree) {
  const errors = checkTree(tree).filter(({ severity }) => severity === 'error');
  return groupBy(errors, ({ rule }) => rule);
}
