import * as vscode from 'vscode';

const MAX_DISTANCE_LINES = 1000;

/**
 * VS Code requests all lenses of a file at once, and thousands of them block the UI and the host. Lenses are
 * therefore limited to `MAX_DISTANCE_LINES` from the viewport, and refreshed after scrolling half that
 * distance.
 */
export class LensViewport implements vscode.Disposable {
  private readonly topLinesByDocument = new WeakMap<vscode.TextDocument, number[]>();
  private readonly listener: vscode.Disposable;

  constructor(onInvalidate: () => void) {
    const checkScrollDistance = ({ document }: vscode.TextEditor) => {
      const previousTopLines = this.topLinesByDocument.get(document);
      if (!previousTopLines || document.lineCount <= MAX_DISTANCE_LINES) return;
      if (getTopLines(document).every((line) => isNear(previousTopLines, line, MAX_DISTANCE_LINES / 2)))
        return;
      this.topLinesByDocument.delete(document);
      onInvalidate();
    };
    this.listener = vscode.Disposable.from(
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => checkScrollDistance(textEditor)),
      vscode.window.onDidChangeVisibleTextEditors((editors) => editors.forEach(checkScrollDistance)),
    );
  }

  /** Records the current viewport and returns a predicate for the lines that get a lens. */
  createLineFilter(document: vscode.TextDocument): (line: number) => boolean {
    const topLines = getTopLines(document);
    this.topLinesByDocument.set(document, topLines);
    return (line) => document.lineCount <= MAX_DISTANCE_LINES || isNear(topLines, line, MAX_DISTANCE_LINES);
  }

  dispose(): void {
    this.listener.dispose();
  }
}

/** Folding gives one editor several ranges. */
function getTopLines(document: vscode.TextDocument): number[] {
  const editors = vscode.window.visibleTextEditors.filter((editor) => editor.document === document);
  return editors.flatMap(({ visibleRanges }) => visibleRanges.map(({ start }) => start.line));
}

function isNear(topLines: number[], line: number, maxDistance: number): boolean {
  return topLines.some((top) => Math.abs(line - top) <= maxDistance);
}
