import type { SpanKind } from '../../src/trace/span';
import { KIND_NAMES } from '../../src/trace/span-text';
import { Icon } from '../ui/icon';

const ICONS: Record<SpanKind, string> = {
  agent: 'hubot',
  turn: 'comment',
  model: 'sparkle',
  program: 'code',
  tool: 'tools',
  hook: 'symbol-event',
  spawn: 'type-hierarchy-sub',
  wait: 'watch',
  message: 'mail',
  builtin: 'gear',
  approval: 'shield',
  signIn: 'key',
  clientTool: 'person',
};

export function KindIcon({ kind }: { kind: SpanKind }) {
  return <Icon name={ICONS[kind]} label={KIND_NAMES[kind]} className={`kind-icon kind-${kind}`} />;
}
