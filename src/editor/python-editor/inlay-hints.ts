import * as vscode from 'vscode';
import { groupBy } from '../../common/group-by';
import type { IncrementalTask } from '../../common/incremental-task';
import { containsRange } from '../../python/edit/text-edit';
import type { FieldId } from '../../tree/fields';
import type { SourceSpan } from '../../tree/model';
import type { Analysis } from '../analysis/analysis';
import { runInTimeSlices } from '../analysis/time-slices';
import { getSetting } from '../settings';
import { type AgentDeclaration, getDeclarations } from './declarations';
import { formatInheritedLabel, formatOverrideLabel } from './hint-labels';
import { describeDeclaration } from './hover';

class InheritanceHint extends vscode.InlayHint {
  override paddingLeft = true;
  /** Weak, because VS Code retains some hints indefinitely and a declaration references its entire tree. */
  readonly declaration: WeakRef<AgentDeclaration>;

  constructor(
    position: vscode.Position,
    label: string,
    declaration: AgentDeclaration,
    readonly field?: FieldId,
  ) {
    super(position, label);
    this.declaration = new WeakRef(declaration);
  }
}

/** Returns the position after the span and its trailing comma, if any. */
function getPositionAfter(
  document: vscode.TextDocument,
  { endLine, endColumn }: SourceSpan,
): vscode.Position {
  const end = document.validatePosition(new vscode.Position(endLine, endColumn));
  return document.lineAt(end.line).text[end.character] === ',' ? end.translate(0, 1) : end;
}

function createDeclarationHints(
  document: vscode.TextDocument,
  declaration: AgentDeclaration,
): InheritanceHint[] {
  const { span, occurrences } = declaration;
  const agents = occurrences.map(({ agent }) => agent).filter((agent) => agent.parent);
  const declaredValues = agents
    .flatMap(({ node }) => Object.entries(node.declaredFields))
    .flatMap(([id, declaredField]) => {
      // For a factory, use the argument's span. A value in a shared dict or constant is outside the call and
      // gets no hint.
      const valueSpan = [declaredField.span, declaredField.origin].find(
        (value) => value?.file === span.file && containsRange(span, value),
      );
      // The span is empty if the value was deleted while the file has a syntax error.
      return valueSpan && valueSpan.start < valueSpan.end ? [{ id: id as FieldId, valueSpan }] : [];
    });
  // One value can set several fields, as `Builtins.none()` does.
  const hints = Array.from(groupBy(declaredValues, ({ valueSpan }) => valueSpan.end).values(), (entries) => {
    const ids = [...new Set(entries.map(({ id }) => id))];
    const label = [...new Set(ids.map((id) => formatOverrideLabel(agents, id)))].filter(Boolean).join(', ');
    const field = ids.length === 1 ? ids[0] : undefined;
    return new InheritanceHint(getPositionAfter(document, entries[0].valueSpan), label, declaration, field);
  });
  hints.push(
    new InheritanceHint(getPositionAfter(document, span), formatInheritedLabel(agents), declaration),
  );
  return hints.filter((hint) => hint.label !== '');
}

function* createRangeHints(
  document: vscode.TextDocument,
  range: vscode.Range,
  declarations: readonly AgentDeclaration[],
): IncrementalTask<InheritanceHint[]> {
  const hints: InheritanceHint[] = [];
  for (const declaration of declarations) {
    if (declaration.span.line > range.end.line || declaration.span.endLine < range.start.line) continue;
    hints.push(...createDeclarationHints(document, declaration));
    yield;
  }
  return hints.filter((hint) => range.contains(hint.position));
}

export function createInlayHintsProvider(
  analysis: Analysis,
  onDidChangeInlayHints: vscode.Event<void>,
): vscode.InlayHintsProvider<InheritanceHint> {
  return {
    onDidChangeInlayHints,
    async provideInlayHints(document, range) {
      if (!getSetting('inlayHints', document)) return [];
      return runInTimeSlices(createRangeHints(document, range, await getDeclarations(analysis, document)));
    },
    resolveInlayHint(hint) {
      const declaration = hint.declaration.deref();
      hint.tooltip = declaration && describeDeclaration(declaration, hint.field);
      return hint;
    },
  };
}
