import { useState } from 'react';
import type { TraceNotice } from '../../src/trace/view/trace-frame';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { selectSpan } from './store';

/** Lists findings and notices. Shows only the first until expanded, because the panel is short. */
export function NoticeList({ notices }: { notices: TraceNotice[] }) {
  const [isExpanded, setExpanded] = useState(false);
  if (notices.length === 0) return null;
  return (
    <section className={`remarks ${isExpanded ? 'expanded' : ''}`} aria-label="Findings">
      <ul>
        {(isExpanded ? notices : notices.slice(0, 1)).map(({ level, text, span }) => (
          <li key={`${span} ${text}`}>
            <button type="button" className={`remark ${level}`} title={text} onClick={() => selectSpan(span)}>
              <Icon name={level} label={level} />
              <span className="ellipsis">{text}</span>
            </button>
          </li>
        ))}
      </ul>
      {notices.length > 1 && (
        <Button variant="link" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
          {isExpanded ? 'Show less' : `${notices.length - 1} more`}
        </Button>
      )}
    </section>
  );
}
