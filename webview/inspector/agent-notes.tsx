import { formatCount } from '../../src/common/format-count';
import { formatTokens } from '../../src/trace/format';
import { formatCaveat, formatFieldValue } from '../../src/tree/format';
import { isActingAsUser, type ResolvedNode } from '../../src/tree/inherit';
import { ActivityStatus } from '../graph/canvas/card-parts';
import { runGraphCommand } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { LocationLink } from './location-link';

const SEVERITY_ICONS = { error: 'error', warning: 'warning', hint: 'lightbulb' };

function RunSummary({ path }: { path: string }) {
  const activity = useGraph((state) => state.activity.get(path));
  const tree = useGraph((state) => state.resolved);
  if (!activity) return null;
  const { instances, tokens, errors, adHoc, startedBy } = activity;
  const parentPath = tree?.byPath.get(path)?.parent?.path;
  const parts = [
    formatCount(instances, 'instance'),
    tokens > 0 && `${formatTokens(tokens)} tokens`,
    errors > 0 && formatCount(errors, 'error'),
    adHoc > 0 && `${adHoc} ad hoc`,
    ...startedBy.map(
      ({ node, count }) =>
        node !== parentPath && `${count} started by ${tree?.byPath.get(node)?.node.name ?? node}`,
    ),
  ];
  return (
    <p className="note run-summary">
      <ActivityStatus activity={activity} />
      {parts.filter(Boolean).join(' · ')}
    </p>
  );
}

/** Shows the run summary, problems and notices of `agent` above its fields. */
export function AgentNotes({ agent }: { agent: ResolvedNode }) {
  const { node, path, fields, depth } = agent;
  const errorsAndWarnings = useGraph((state) => state.problems.get(path));
  const hints = useGraph((state) => state.getHints?.(path));
  const problems = [...(errorsAndWarnings ?? []), ...(hints ?? [])];
  const maxDepth = formatFieldValue('subagent_policy.max_depth', fields['subagent_policy.max_depth'].value);
  const isDepthReported = problems.some(({ rule }) => rule === 'deeper-than-max-depth');
  return (
    <div className="agent-notes">
      <RunSummary path={path} />
      {node.unknown && (
        <p className="note">
          <Icon name="question" />
          <span>
            {node.kind === 'placeholder'
              ? 'More agents may be here.'
              : 'Some of its keywords cannot be read.'}{' '}
            {formatCaveat(node.unknown.value)} <LocationLink span={node.unknown.span} />
            {' · '}
            <Button variant="link" onClick={() => runGraphCommand('resolveByRunning')}>
              Resolve by Running
            </Button>
          </span>
        </p>
      )}
      {node.kind === 'subagent' && !agent.parent && (
        <p className="note">
          <Icon name="debug-disconnect" />
          No tree uses this subagent, so what it would inherit is unknown.
        </p>
      )}
      {agent.exceedsMaxDepth && !isDepthReported && (
        <p className="note warning">
          <Icon name="debug-disconnect" />
          Out of reach: it is at depth {depth}, and max_depth is {maxDepth}.
        </p>
      )}
      {problems.map(({ rule, severity, message, span }) => (
        <p key={`${rule} ${span.line} ${message}`} className={`note ${severity}`} data-rule={rule}>
          <Icon name={SEVERITY_ICONS[severity]} label={severity} />
          <span>
            {message} <LocationLink span={span}>{rule}</LocationLink>
          </span>
        </p>
      ))}
      {isActingAsUser(agent) && (
        <p className="note">
          <Icon name="account" />
          Through its connectors, it acts as the user who started the root.
        </p>
      )}
    </div>
  );
}
