import { closest, distance } from 'fastest-levenshtein';

const sortLetters = (word: string) => [...word].sort().join('');

/** The candidate of which `word` is a likely typo. Short words are allowed a smaller edit distance. */
export function findTypoCorrection(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const normalized = word.trim().toLowerCase();
  const lowercaseCandidates = candidates.map((candidate) => candidate.toLowerCase());
  const closestCandidate = closest(normalized, lowercaseCandidates);
  const maxDistance =
    closestCandidate.length >= 7 || sortLetters(normalized) === sortLetters(closestCandidate) ? 2 : 1;
  return distance(normalized, closestCandidate) <= maxDistance
    ? candidates[lowercaseCandidates.indexOf(closestCandidate)]
    : undefined;
}
