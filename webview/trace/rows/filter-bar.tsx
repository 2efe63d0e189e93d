import { useEffect, useRef, useState } from 'react';
import { spanKindSchema } from '../../../src/trace/span';
import { KIND_NAMES } from '../../../src/trace/span-text';
import type { TraceFilter, TraceFrame } from '../../../src/trace/view/trace-frame';
import { Button, IconButton } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { traceHost } from '../store';

interface SearchBoxProps {
  frame: TraceFrame;
  onTextChange(text: string): void;
  onLeave(): void;
}

function SearchBox({ frame: { list, searching }, onTextChange, onLeave }: SearchBoxProps) {
  const input = useRef<HTMLInputElement>(null);
  // The host's filter text lags behind the input, so it is displayed only while the input is not being
  // edited.
  const [inputText, setInputText] = useState<string>();
  const updateText = (text: string) => {
    setInputText(text);
    onTextChange(text);
  };
  useEffect(() => {
    const focusOnFind = (event: KeyboardEvent) => {
      if (event.key !== 'f' || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
      event.preventDefault();
      event.stopPropagation();
      input.current?.select();
    };
    document.addEventListener('keydown', focusOnFind);
    return () => document.removeEventListener('keydown', focusOnFind);
  }, []);
  return (
    <div className="search-box">
      <Icon name={searching ? 'loading' : 'search'} spin={searching} />
      <input
        ref={input}
        aria-label="Search the run"
        placeholder="Search"
        title="Searches prompts, messages, arguments, results and output"
        value={inputText ?? list.filter.text}
        onChange={(event) => updateText(event.target.value)}
        onBlur={() => setInputText(undefined)}
        onKeyDown={({ key }) => {
          if (key === 'Escape') updateText('');
          else if (key === 'Enter') traceHost.notify('moveSelection', { move: 'nextMatch' });
          else if (key === 'ArrowDown') onLeave();
        }}
      />
      <output className="match-count muted">{list.matches?.toLocaleString('en')}</output>
    </div>
  );
}

export function FilterBar({ frame, onLeave }: { frame: TraceFrame; onLeave(): void }) {
  const { filter, following } = frame.list;
  const [folded, setFolded] = useState(false);
  const updateFilter = (changes: Partial<TraceFilter>) => traceHost.notify('setFilter', changes);
  const isLive = ['starting', 'running', 'paused', 'idle'].includes(frame.status);
  return (
    <div className="filter-bar">
      <SearchBox frame={frame} onTextChange={(text) => updateFilter({ text })} onLeave={onLeave} />
      <select
        aria-label="Agent"
        value={filter.agent}
        onChange={({ target }) => updateFilter({ agent: target.value })}
      >
        <option value="">Agents</option>
        {frame.agents.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <select
        aria-label="Kind"
        value={filter.kind ?? ''}
        onChange={({ target }) => updateFilter({ kind: spanKindSchema.safeParse(target.value).data ?? null })}
      >
        <option value="">Kinds</option>
        {frame.kinds.map((kind) => (
          <option key={kind} value={kind}>
            {KIND_NAMES[kind]}
          </option>
        ))}
      </select>
      {(frame.errors > 0 || filter.errors) && (
        <Button
          variant="quiet"
          icon="error"
          className="errors-only"
          aria-label={`Errors Only: ${frame.errors.toLocaleString('en')}`}
          title="Errors Only"
          aria-pressed={filter.errors}
          onClick={() => updateFilter({ errors: !filter.errors })}
        >
          {frame.errors.toLocaleString('en')}
        </Button>
      )}
      <IconButton
        icon={folded ? 'expand-all' : 'collapse-all'}
        label={folded ? 'Unfold All' : 'Fold All'}
        onClick={() => {
          traceHost.notify('foldAll', { folded: !folded });
          setFolded(!folded);
        }}
      />
      {isLive && (
        <IconButton
          icon="fold-down"
          label="Follow the Latest Step"
          aria-pressed={following}
          onClick={() => traceHost.notify('setFollowing', { following: !following })}
        />
      )}
    </div>
  );
}
