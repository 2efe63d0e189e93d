import { Fragment, memo, useState } from 'react';
import type { RunAction } from '../../../src/protocol/trace';
import type { RunMode } from '../../../src/trace/events';
import type {
  DetailsSectionViewModel,
  DetailsViewModel,
  ExpansionState,
} from '../../../src/trace/view/trace-details';
import { Button, IconButton } from '../../ui/button';
import { Icon } from '../../ui/icon';
import { KindIcon } from '../kind-icon';
import { selectSpan, traceHost, usePreferences } from '../store';
import { BlockView } from './block-view';
import { SettingsTable } from './settings-table';
import { useDetails } from './use-details';
import './details.css';

const RERUNNABLE_KINDS = new Set(['model', 'tool', 'hook', 'approval', 'spawn']);

function RerunButton({
  details: { span, kind = 'turn', lineage },
  mode,
}: {
  details: DetailsViewModel;
  mode: RunMode;
}) {
  const renderButton = (command: RunAction, icon: string, label: string) => (
    <Button
      variant="link"
      icon={icon}
      onClick={() => traceHost.notify('executeRunAction', { command, span })}
    >
      {label}
    </Button>
  );
  if (kind === 'agent' && lineage.length > 0) return renderButton('runAlone', 'run', 'Run Alone…');
  const isRecorded = mode === 'live' || mode === 'replay';
  return (
    isRecorded &&
    RERUNNABLE_KINDS.has(kind) &&
    renderButton('rerunFromHere', 'debug-restart-frame', 'Re-run from Here…')
  );
}

function SourceLink({ details: { span, source } }: { details: DetailsViewModel }) {
  if (!source) return null;
  return (
    <Button
      variant="link"
      icon="go-to-file"
      title="Go to Source (Enter)"
      onClick={() => traceHost.notify('openSource', { span })}
    >
      <span className="ellipsis">{source}</span>
    </Button>
  );
}

function Heading({
  details: { span, kind, title, subtitle, lineage, inGraph },
}: {
  details: DetailsViewModel;
}) {
  const markdown = usePreferences((preferences) => preferences.markdown);
  return (
    <header>
      <div className="heading">
        {kind && <KindIcon kind={kind} />}
        <h2 className="ellipsis" title={title}>
          {title}
        </h2>
        {inGraph && (
          <IconButton
            icon="type-hierarchy"
            label="Show in Graph (G)"
            onClick={() => traceHost.notify('openInGraph', { span })}
          />
        )}
        <IconButton
          icon={markdown ? 'symbol-string' : 'markdown'}
          label={markdown ? 'Show as Plain Text' : 'Show as Markdown'}
          onClick={() => usePreferences.setState({ markdown: !markdown })}
        />
        {kind && (
          <IconButton icon="close" label="Back to the Run (Escape)" onClick={() => selectSpan(undefined)} />
        )}
      </div>
      {subtitle && (
        <p className="subtitle muted">
          {subtitle}
          {lineage.map((agent, index) => (
            <Fragment key={agent.span}>
              {index === 0 ? ' · in ' : ' › '}
              <Button variant="link" onClick={() => selectSpan(agent.span)}>
                {agent.label}
              </Button>
            </Fragment>
          ))}
        </p>
      )}
    </header>
  );
}

interface SectionProps {
  span: number | undefined;
  section: DetailsSectionViewModel;
  onToggle(): void;
  onMore(): void;
}

function SectionView({ span, section, onToggle, onMore }: SectionProps) {
  const { title, hint, open, omittedCount, blocks, settings } = section;
  return (
    <section className="section" data-section={title}>
      <button type="button" className="section-title" aria-expanded={open} onClick={onToggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        {title}
        {hint && <span className="hint ellipsis">{hint}</span>}
      </button>
      {omittedCount > 0 && (
        <Button variant="link" onClick={onMore}>
          Show earlier ({omittedCount.toLocaleString('en')} more)
        </Button>
      )}
      {blocks.map((block) => (
        <BlockView key={block.index} span={span} section={title} {...block} />
      ))}
      {settings && <SettingsTable settings={settings} />}
    </section>
  );
}

interface DetailsPaneProps {
  span?: number;
  revision: string;
  mode: RunMode;
}

export const DetailsPane = memo(function DetailsPane({ span, revision, mode }: DetailsPaneProps) {
  const [expansionState, setExpansionState] = useState<ExpansionState>({ open: {}, pages: {} });
  const { details, errorMessage } = useDetails(span, revision, expansionState);
  if (errorMessage) return <div className="empty">The details could not be read. {errorMessage}</div>;
  if (!details) return null;
  const { open, pages } = expansionState;
  return (
    <div className="details" key={details.span ?? 'run'} data-searchable>
      <Heading details={details} />
      <div className="links">
        <SourceLink details={details} />
        <RerunButton details={details} mode={mode} />
      </div>
      {details.sections.map((section) => (
        <SectionView
          key={section.title}
          span={details.span}
          section={section}
          onToggle={() => setExpansionState({ pages, open: { ...open, [section.title]: !section.open } })}
          onMore={() =>
            setExpansionState({ open, pages: { ...pages, [section.title]: (pages[section.title] ?? 1) * 2 } })
          }
        />
      ))}
      <dl className="facts">
        {details.facts.map(({ label, value }) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
});
