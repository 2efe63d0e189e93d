/** The interval of a run that the time axis covers, in milliseconds. */
export interface TimeRange {
  from: number;
  to: number;
}

/** An undefined `range` shows the whole run. */
export type ZoomHandler = (range: TimeRange | undefined) => void;

const MIN_RANGE_MS = 1;
const ROUND_STEPS = [1, 2, 5].flatMap((step) => [1, 10, 100, 1000].map((scale) => step * scale));
const CLOCK_STEPS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600].map((seconds) => seconds * 1000);
const TICK_STEPS_MS = [...ROUND_STEPS, ...CLOCK_STEPS].sort((a, b) => a - b);

export const getFullRange = (duration: number): TimeRange => ({
  from: 0,
  to: Math.max(duration, MIN_RANGE_MS),
});

/** Returns the position of `time` in the range: 0 at `from`, 1 at `to`. */
export const getRangeFraction = ({ from, to }: TimeRange, time: number) => (time - from) / (to - from);

export const getTimeAtFraction = ({ from, to }: TimeRange, fraction: number) => from + fraction * (to - from);

/** Shifts the range into `[0, duration]`. Returns undefined if it covers the whole run. */
export function clampRange({ from, to }: TimeRange, duration: number): TimeRange | undefined {
  const width = Math.max(MIN_RANGE_MS, to - from);
  if (width >= duration) return undefined;
  const start = Math.max(0, Math.min(from, duration - width));
  return { from: start, to: start + width };
}

/** Zooms in by `factor`, keeping the time at `fraction` of `range` fixed. */
export function zoomRange(range: TimeRange, factor: number, fraction: number): TimeRange {
  const pivot = getTimeAtFraction(range, fraction);
  return { from: pivot - (pivot - range.from) / factor, to: pivot + (range.to - pivot) / factor };
}

export const panRange = (range: TimeRange, fraction: number): TimeRange => ({
  from: getTimeAtFraction(range, fraction),
  to: getTimeAtFraction(range, 1 + fraction),
});

/**
 * Returns at most about `maxTickCount` ticks at round times, with enough decimals to distinguish their
 * labels.
 */
export function computeTicks({ from, to }: TimeRange, maxTickCount: number) {
  const minStep = (to - from) / maxTickCount;
  const step =
    TICK_STEPS_MS.find((candidate) => candidate >= minStep) ?? Math.ceil(minStep / 3_600_000) * 3_600_000;
  const firstTickIndex = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - firstTickIndex + 1 }, (_, index) => {
    const time = (firstTickIndex + index) * step;
    const label = step >= 60_000 ? `${time / 60_000} min` : to < 1000 ? `${time} ms` : `${time / 1000} s`;
    return { time, label: time === 0 ? '0' : label };
  });
}
