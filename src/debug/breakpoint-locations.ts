import { resolveTree } from '../tree/inherit';
import type { SourceSpan, Tree } from '../tree/model';
import { getListItems } from '../tree/values';

/** The targets of a line breakpoint: node starts, their model calls, or tool calls. */
export interface BreakpointLocation {
  kind: 'start' | 'model' | 'tool';
  /** Node paths, or tool names. */
  subjects: string[];
  /** Where the breakpoint is shown. */
  line: number;
}

interface BreakpointLineRange extends BreakpointLocation {
  endLine: number;
}

/** The span of a tool's decorators and signature. The Python debugger handles its body. */
function getToolHeaderSpan(span: SourceSpan, lines: readonly string[]): SourceSpan {
  let { line } = span;
  while (/^\s*@/.test(lines[line - 1] ?? '')) line--;
  const signatureOffset = lines
    .slice(span.line, span.endLine + 1)
    .findIndex((text) => /^\s*(?:async\s+)?def\s/.test(text));
  return { ...span, line, endLine: signatureOffset < 0 ? span.endLine : span.line + signatureOffset };
}

/** The lines of a tree's source on which the agent debugger can stop. */
export class BreakpointLocations {
  private readonly rangesByFile = new Map<string, Map<string, BreakpointLineRange>>();
  /** The `def` line of each tool, by its name. */
  readonly toolLines = new Map<string, Pick<SourceSpan, 'file' | 'line'>>();

  constructor(tree: Tree, readFile: (file: string) => string | undefined) {
    const linesByFile = new Map<string, string[]>();
    const getLines = (file: string) =>
      linesByFile.get(file) ?? linesByFile.set(file, readFile(file)?.split(/\r\n?|\n/) ?? []).get(file) ?? [];
    for (const { node, path } of resolveTree(tree).nodes) {
      if (node.kind === 'placeholder') continue;
      this.addRange('start', path, node.span);
      const { instructions, tools } = node.declaredFields;
      // A declaration's first line always means its start, also when the instructions share that line.
      if (
        instructions &&
        (instructions.keyword.line > node.span.line || instructions.keyword.file !== node.span.file)
      ) {
        this.addRange('model', path, { ...instructions.span, line: instructions.keyword.line });
      }
      if (instructions?.origin) this.addRange('model', path, instructions.origin);
      for (const { name, span, unknown } of tools ? getListItems(tools.value) : []) {
        if (!span || unknown) continue;
        const header = getToolHeaderSpan(span, getLines(span.file));
        this.addRange('tool', name, header);
        this.toolLines.set(name, { file: span.file, line: header.endLine });
      }
    }
  }

  /** Returns the innermost location that contains `line` (0-based). */
  findAtLine(file: string, line: number): BreakpointLocation | undefined {
    const enclosingRanges = [...(this.rangesByFile.get(file)?.values() ?? [])].filter(
      (range) => range.line <= line && line <= range.endLine,
    );
    const [innermost] = enclosingRanges.sort((a, b) => b.line - a.line || a.endLine - b.endLine);
    return (
      innermost && {
        kind: innermost.kind,
        subjects: innermost.subjects,
        line: innermost.kind === 'tool' ? line : innermost.line,
      }
    );
  }

  private addRange(
    kind: BreakpointLocation['kind'],
    subject: string,
    { file, line, endLine }: SourceSpan,
  ): void {
    const ranges = this.rangesByFile.get(file) ?? new Map<string, BreakpointLineRange>();
    const key = `${kind}:${line}:${endLine}`;
    const range = ranges.get(key) ?? { kind, subjects: [], line, endLine };
    range.subjects.push(subject);
    this.rangesByFile.set(file, ranges.set(key, range));
  }
}
