import type { Json } from '../../common/exact-json';
import type { RunEventOfType } from '../../trace/events';
import type { RunControl } from '../responder';

export const toNameList = (value: Json | undefined) => (Array.isArray(value) ? value.map(String) : []);
export const getParentNodePath = (node: string) => node.slice(0, Math.max(0, node.lastIndexOf('/')));

/** Emits one notice for each feature that a rehearsal skips and each node that cannot start. */
export class RehearsalNotices {
  private readonly emittedTexts = new Set<string>();
  /** Whether each node that was tried could start. */
  private readonly startResults = new Map<string, boolean>();

  constructor(private readonly control: RunControl) {}

  reportSkippedFeatures({ settings, sandbox }: RunEventOfType<'instanceStart'>) {
    const formatConnectorSubject = (name: string) =>
      name === '*' ? "The account's connectors were" : `The connector ${name} was`;
    const texts = [
      ...toNameList(settings.mcps).map(
        (name) => `The MCP server ${name} was not contacted, so its tools are left out.`,
      ),
      ...toNameList(settings.connectors).map(
        (name) => `${formatConnectorSubject(name)} not contacted, so those tools are left out.`,
      ),
      ...toNameList(settings.hooks).map((name) => `The hook ${name} was not run.`),
      ...toNameList(settings.guardrails).map((name) => `The guardrail ${name} was not run.`),
      ...(sandbox ? ['The sandbox was not started, and its tools were not called.'] : []),
    ];
    for (const text of texts) this.emitOnce({ kind: 'leftOut', text });
  }

  recordStart(node: string) {
    this.startResults.set(node, true);
  }

  reportStartFailure(node: string, reason: string) {
    this.startResults.set(node, false);
    this.emitOnce({ kind: 'cannotStart', node, text: `${node} cannot start. ${reason}` });
  }

  /** Reports each of `nodes` for which no spawn was attempted. */
  reportUnstartedNodes(nodes: Iterable<string>) {
    for (const node of nodes) {
      if (this.startResults.has(node)) continue;
      const parent = getParentNodePath(node);
      this.reportStartFailure(
        node,
        this.startResults.get(parent)
          ? 'Its parent ended without starting it.'
          : `Its parent ${parent} cannot start.`,
      );
    }
  }

  private emitOnce(notice: Omit<RunEventOfType<'notice'>, 'type' | 'at'>) {
    if (this.emittedTexts.has(notice.text)) return;
    this.emittedTexts.add(notice.text);
    this.control.emit({ type: 'notice', ...notice });
  }
}
