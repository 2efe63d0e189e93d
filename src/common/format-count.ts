/** Formats `count` with the singular or plural of `noun`: `1 tool`, `1,200 tools`. */
export function formatCount(count: number, noun: string): string {
  return `${count < 1000 ? count : count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
