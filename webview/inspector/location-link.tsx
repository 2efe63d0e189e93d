import type { ReactNode } from 'react';
import { getBasename } from '../../src/python/files';
import type { SourceSpan } from '../../src/tree/model';
import { graphHost, selectAgent } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { Button } from '../ui/button';

interface LocationLinkProps {
  span: SourceSpan;
  /** Text to show at the start of the tooltip. */
  tooltip?: string;
  children?: ReactNode;
}

/**
 * A link to `span`. The default label is the line number, with the file name if that differs from the
 * selected agent's file.
 */
export function LocationLink({ span, tooltip, children }: LocationLinkProps) {
  const agentFile = useGraph((state) => state.resolved?.byPath.get(state.selected)?.node.span.file);
  const location = `${getBasename(span.file)}:${span.line + 1}`;
  return (
    <Button
      variant="link"
      title={`${tooltip ? `${tooltip}\n` : ''}Go to ${location}`}
      onClick={() => graphHost.notify('revealLocation', span)}
    >
      {children ?? (span.file === agentFile ? `line ${span.line + 1}` : location)}
    </Button>
  );
}

export function AgentLink({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Button variant="link" onClick={() => selectAgent(path)}>
      {children}
    </Button>
  );
}
