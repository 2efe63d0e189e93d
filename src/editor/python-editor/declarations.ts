import type * as vscode from 'vscode';
import type { IncrementalTask } from '../../common/incremental-task';
import { resolveTree } from '../../tree/inherit';
import type { SourceSpan, Tree } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { spanToRange, uriToProjectPath } from '../analysis/locations';
import { runInTimeSlices } from '../analysis/time-slices';
import type { NodeOccurrence } from './field-hover';

/** One call of `Agent`, `Subagent` or a subagent factory, with every node that it creates. */
export interface AgentDeclaration {
  span: SourceSpan;
  occurrences: [NodeOccurrence, ...NodeOccurrence[]];
}

const declarationCache = new WeakMap<readonly Tree[], Map<string, Promise<AgentDeclaration[]>>>();

/** Returns the declarations in the current text of `document`, ordered by start offset. */
export async function getDeclarations(
  analysis: Analysis,
  document: vscode.TextDocument,
): Promise<readonly AgentDeclaration[]> {
  await analysis.waitUntilCurrent();
  const file = uriToProjectPath(document.uri);
  const declarationsByFile =
    declarationCache.get(analysis.trees) ?? new Map<string, Promise<AgentDeclaration[]>>();
  const declarations =
    declarationsByFile.get(file) ??
    runInTimeSlices(collectDeclarations(analysis.getTreesUsingFile(file), file));
  declarationCache.set(analysis.trees, declarationsByFile.set(file, declarations));
  return declarations;
}

function* collectDeclarations(trees: Tree[], file: string): IncrementalTask<AgentDeclaration[]> {
  const byStart = new Map<number, AgentDeclaration>();
  // Occurrences in test files are included only for a declaration that has no others.
  for (const tree of trees.toSorted((a, b) => Number(a.testFile) - Number(b.testFile))) {
    for (const agent of resolveTree(tree).nodes) {
      yield;
      if (agent.node.kind === 'placeholder') continue;
      for (const span of [agent.node.span, agent.node.factoryCall]) {
        if (span?.file !== file) continue;
        const existing = byStart.get(span.start);
        if (!existing) byStart.set(span.start, { span, occurrences: [{ tree, agent }] });
        else if (tree.testFile === existing.occurrences[0].tree.testFile)
          existing.occurrences.push({ tree, agent });
      }
    }
  }
  return [...byStart.values()].sort((a, b) => a.span.start - b.span.start);
}

/** Returns the innermost declaration that contains `position`, or else the next one on its line. */
export function findDeclarationAtPosition(
  declarations: readonly AgentDeclaration[],
  position: vscode.Position,
): AgentDeclaration | undefined {
  const { line, character } = position;
  return (
    declarations.findLast(
      ({ span }) => span.line <= line && span.endLine >= line && spanToRange(span).contains(position),
    ) ?? declarations.find(({ span }) => span.line === line && character < span.column)
  );
}
