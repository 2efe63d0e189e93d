/** Counts UTF-16 code units. */
export function getCommonPrefixLength(a: string, b: string): number {
  const maxLength = Math.min(a.length, b.length);
  let prefixLength = 0;
  while (prefixLength < maxLength && a.charCodeAt(prefixLength) === b.charCodeAt(prefixLength))
    prefixLength++;
  return prefixLength;
}
