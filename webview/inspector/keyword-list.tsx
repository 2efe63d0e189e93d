import { formatPythonValue } from '../../src/tree/format';
import type { TreeValue } from '../../src/tree/model';

/** An object's keyword arguments, one per row: a sandbox's `network`, `header_bindings` and so on. */
export function KeywordList({ keywords }: { keywords: Record<string, TreeValue> }) {
  return (
    <ul className="items">
      {Object.entries(keywords).map(([keyword, value]) => (
        <li key={keyword} className="keyword-argument" data-keyword={keyword}>
          <span className="muted">{keyword}</span> <span>{formatPythonValue(value)}</span>
        </li>
      ))}
    </ul>
  );
}
