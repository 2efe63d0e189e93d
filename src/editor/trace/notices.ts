import { formatCount } from '../../common/format-count';
import { truncateToLine } from '../../common/truncate-to-line';
import { getSettingDeviations } from '../../trace/compare-settings';
import { collectFindings } from '../../trace/findings';
import { formatInstanceLabel } from '../../trace/span';
import type { TraceNotice } from '../../trace/view/trace-frame';
import type { TrackedRun } from '../history/tracked-run';

const MAX_NOTICES = 200;
const MAX_NOTICE_LENGTH = 500;

/** Returns one notice per node and field set, however many instances share the mismatch. */
function getConfigMismatchNotices({ index, declaredTree }: TrackedRun): TraceNotice[] {
  if (!declaredTree) return [];
  const noticesByKey = new Map<string, TraceNotice>();
  for (const instance of index.instances.values()) {
    const mismatches = getSettingDeviations(instance, declaredTree).filter(
      ({ verdict }) => verdict === 'differs',
    );
    const [first] = mismatches;
    const key = `${instance.node} ${mismatches.map(({ field }) => field)}`;
    if (!first || noticesByKey.has(key)) continue;
    const suffix =
      mismatches.length > 1 ? `, and ${formatCount(mismatches.length - 1, 'more difference')}` : '';
    const text = `${formatInstanceLabel(instance)} ran with ${first.field} ${first.real}, where the source shows ${first.declared}${suffix}.`;
    noticesByKey.set(key, { level: 'warning', text, span: instance.span });
  }
  return [...noticesByKey.values()];
}

function getRunFileNotices({ index, file }: TrackedRun): TraceNotice[] {
  const texts = [
    ...index.notices.map(({ cutShort, text }) => cutShort && text),
    index.status === 'unfinished' && 'This run is unfinished: its recording ends before the run did.',
    file.damagedLines > 0 && `Skipped ${formatCount(file.damagedLines, 'damaged line')} of the run file.`,
  ];
  return texts.flatMap((text) => (text ? [{ level: 'warning', text }] : []));
}

/** Returns the notices displayed above the trace, most severe first. */
export function collectRunNotices(run: TrackedRun): TraceNotice[] {
  const { index } = run;
  const failure = index.end?.failure;
  const stallMessage = run.process?.stallMessage;
  const notices = index.notices
    .filter(({ cutShort }) => !cutShort)
    .map(
      ({ kind, text, instance }): TraceNotice => ({
        level: kind === 'leftOut' || kind === 'info' ? 'info' : 'warning',
        text,
        span: instance === undefined ? undefined : index.instances.get(instance)?.span,
      }),
    );
  const allNotices: TraceNotice[] = [
    ...(failure ? [{ level: 'error' as const, text: failure.message }] : []),
    ...(stallMessage ? [{ level: 'warning' as const, text: stallMessage }] : []),
    ...getRunFileNotices(run),
    ...index.differences.map(({ text, span }): TraceNotice => ({ level: 'warning', text, span: span.id })),
    ...notices.filter(({ level }) => level === 'warning'),
    ...collectFindings(index).map(
      ({ text, span }): TraceNotice => ({ level: 'warning', text, span: span?.id }),
    ),
    ...getConfigMismatchNotices(run),
    ...notices.filter(({ level }) => level === 'info'),
  ];
  const displayedNotices = allNotices
    .slice(0, MAX_NOTICES)
    .map((notice) => ({ ...notice, text: truncateToLine(notice.text, MAX_NOTICE_LENGTH) }));
  const omittedCount = allNotices.length - displayedNotices.length;
  return omittedCount > 0
    ? [
        ...displayedNotices,
        { level: 'info', text: `And ${omittedCount} more. agent-tree show lists every finding.` },
      ]
    : displayedNotices;
}
