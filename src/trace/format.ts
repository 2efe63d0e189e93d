/** Created lazily: the first formatter of a process loads the ICU data. */
let compactFormatter: Intl.NumberFormat | undefined;

export function formatTokens(tokens: number) {
  compactFormatter ??= new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
  return compactFormatter.format(tokens).replace('K', 'k');
}

export function formatDuration(ms: number) {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ''}`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds % 3600) / 60)} min`;
}

/** Marks the cost as incomplete if `unpricedCalls` is not 0. */
export function formatCost(
  { cost, unpricedCalls }: { cost: number; unpricedCalls: number },
  unknownLabel = 'cost unknown',
) {
  if (cost === 0) return unpricedCalls > 0 ? unknownLabel : '$0';
  const dollars = cost < 0.00005 ? '<$0.0001' : `$${cost.toFixed(cost < 1 ? 4 : 2)}`;
  return unpricedCalls > 0 ? `${dollars} + unknown` : dollars;
}

/** As `formatCost`, for a narrow column. */
export function formatShortCost({ cost, unpricedCalls }: { cost: number; unpricedCalls: number }): string {
  const dollars = formatCost({ cost, unpricedCalls: 0 });
  if (unpricedCalls === 0) return dollars;
  return cost === 0 ? 'unknown' : `${dollars}+?`;
}
