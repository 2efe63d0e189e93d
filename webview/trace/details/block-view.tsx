import { memo, useState } from 'react';
import { formatCount } from '../../../src/common/format-count';
import type { BlockViewModel } from '../../../src/trace/view/trace-details';
import { Button, IconButton } from '../../ui/button';
import { traceHost, usePreferences } from '../store';
import { CodeBlock, DiffBlock, TracebackBlock } from './code-blocks';
import { MarkdownText } from './prose';

const COPY_FEEDBACK_MS = 1200;

function BlockContent({ format, text }: Pick<BlockViewModel, 'format' | 'text'>) {
  const markdown = usePreferences((preferences) => preferences.markdown);
  if (format === 'prose' && markdown) return <MarkdownText text={text} />;
  if (format === 'diff') return <DiffBlock text={text} />;
  if (format === 'traceback') return <TracebackBlock text={text} />;
  if (format === 'json' || format === 'code') return <CodeBlock text={text} />;
  return <div className="plain">{text}</div>;
}

type BlockProps = BlockViewModel & { span: number | undefined; section: string };

export const BlockView = memo(function BlockView({
  span,
  section,
  index: blockIndex,
  label,
  format,
  text,
  length,
}: BlockProps) {
  const [isCopied, setCopied] = useState(false);
  const blockRef = { span, section, at: blockIndex };
  const openBlock = () => traceHost.notify('openBlock', blockRef);
  const copyBlock = async () => {
    setCopied(await traceHost.request('copyBlock', blockRef));
    setTimeout(() => setCopied(false), COPY_FEEDBACK_MS);
  };
  return (
    <div className="block">
      <div className="block-actions">
        <IconButton
          icon={isCopied ? 'check' : 'copy'}
          label={isCopied ? 'Copied' : 'Copy'}
          onClick={copyBlock}
        />
        <IconButton icon="go-to-file" label="Open in an Editor" onClick={openBlock} />
      </div>
      {label && <div className="block-label">{label}</div>}
      {length > text.length && (
        <p className="cut muted">
          Only the start is shown.{' '}
          <Button variant="link" onClick={openBlock}>
            Open all {formatCount(length, 'character')}
          </Button>
        </p>
      )}
      {text === '' ? <span className="muted">Empty</span> : <BlockContent format={format} text={text} />}
    </div>
  );
});
