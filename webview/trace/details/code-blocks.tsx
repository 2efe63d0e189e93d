import type { ReactNode } from 'react';
import { traceHost } from '../store';

const TOKEN_PATTERN =
  /(?<key>"(?:[^"\\\n]|\\.)*"(?=:))|(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|(?<number>-?\b\d[\d.]*(?:e[+-]?\d+)?\b)|\b(?<keyword>true|false|null|async|await|function|const|let|return|for|of|if|else|try|catch)\b/g;
const STACK_FRAME_PATTERN = /File "(?<file>[^"<\n][^"\n]*)", line (?<line>\d+)/g;

function renderMatches(text: string, pattern: RegExp, renderMatch: (match: RegExpExecArray) => ReactNode) {
  const nodes: ReactNode[] = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    nodes.push(text.slice(end, match.index), renderMatch(match));
    end = match.index + match[0].length;
  }
  return [...nodes, text.slice(end)];
}

/** Highlights JSON, or a program that a model generated. */
export function CodeBlock({ text }: { text: string }) {
  return (
    <pre>
      {renderMatches(text, TOKEN_PATTERN, ({ 0: token, index, groups = {} }) => (
        <span key={index} className={`token ${Object.keys(groups).find((kind) => groups[kind])}`}>
          {token}
        </span>
      ))}
    </pre>
  );
}

export function DiffBlock({ text }: { text: string }) {
  return (
    <pre>
      {renderMatches(text, /^[+-].*/gm, ({ 0: line, index }) =>
        line.startsWith('+') ? <ins key={index}>{line}</ins> : <del key={index}>{line}</del>,
      )}
    </pre>
  );
}

/** Renders each frame of a Python traceback as a link to its source line. */
export function TracebackBlock({ text }: { text: string }) {
  return (
    <pre>
      {renderMatches(text, STACK_FRAME_PATTERN, ({ index, groups: { file = '', line } = {} }) => (
        <button
          key={index}
          type="button"
          className="frame-link"
          title={file}
          onClick={() => traceHost.notify('openLocation', { file, line: Math.max(0, Number(line) - 1) })}
        >
          File "{file.split(/[\\/]/).at(-1)}", line {line}
        </button>
      ))}
    </pre>
  );
}
