import { diffWordsWithSpace } from 'diff';
import { useMemo } from 'react';
import type { ChangeViewModel } from '../../src/protocol/compare';
import { IconButton } from '../ui/button';

const DIFF_TIMEOUT_MS = 100;

function diffExcerpt(excerpt: string) {
  const extractSide = (excludedPrefix: string) =>
    excerpt
      .split('\n')
      .filter((line) => !line.startsWith(excludedPrefix))
      .map((line) => line.slice(2))
      .join('\n');
  const [before, after] = [extractSide('+'), extractSide('-')];
  const chunks = diffWordsWithSpace(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return chunks.map((chunk, key) => ({ ...chunk, key }));
}

export function ChangeView({ change, onOpen }: { change: ChangeViewModel; onOpen(): void }) {
  const chunks = useMemo(() => diffExcerpt(change.excerpt), [change.excerpt]);
  return (
    <div className="change" data-aspect={change.aspect}>
      <div className="change-title">
        <h3 className="ellipsis">{change.title}</h3>
        <IconButton icon="diff" label="Open in the Diff Editor" onClick={onOpen} />
      </div>
      <div className="sides">
        <pre className="before">
          {chunks.map(({ key, value, added, removed }) =>
            removed ? <del key={key}>{value}</del> : !added && value,
          )}
        </pre>
        <pre className="after">
          {chunks.map(({ key, value, added, removed }) =>
            added ? <ins key={key}>{value}</ins> : !removed && value,
          )}
        </pre>
      </div>
    </div>
  );
}
