/** The key formats of secretlint's recommended rules. Its engine is asynchronous, so the rules are called directly. */
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { MaskSpan } from './mask-format';
import { isSlug } from './ordinary-words';

/** The part of secretlint's rule interface that the format rules use. */
interface Rule {
  meta: { id: string; type: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; ext: string }): void };
}

/** Rules that need complete files, URLs or labels, whereas the input here is a single word. */
const UNUSED_RULE = /-(?:aws|gcp|npm|basicauth|privatekey|database-connection-string)$/;
const GENERATED_PART = /[A-Za-z0-9]{14}/;
const LONG_WORD = /(?<![\w.+/=~-])[\w.+/=~-]{20}[\w.+/=~-]*/g;
/** A vendor's key has a prefix and a generated part. Hashes, UUIDs and most paths lack one of them. */
const isCandidate = (word: string) =>
  word.length <= 2048 && /[_./-]|^dapi/.test(word) && GENERATED_PART.test(word);
/** A webhook's rule expects this before `//`, and a colon ends a word. */
const SCHEME = 'https:';

let findings: MaskSpan[] = [];
let scanners: ReturnType<Rule['create']>[] | undefined;

function createScanners() {
  return (rules as unknown as Rule[])
    .filter(({ meta }) => meta.type === 'scanner' && !UNUSED_RULE.test(meta.id))
    .map((rule) => {
      const label = `${rule.meta.id.replace('@secretlint/secretlint-rule-', '')} key`;
      return rule.create(
        {
          createTranslator: () => () => {},
          report: ({ range: [start, end] }) => void findings.push({ start, end, label }),
        },
        {},
      );
    });
}

/** The rules get only words of bounded length, so their patterns take linear time. */
export function findVendorKeys(text: string): MaskSpan[] {
  if (!GENERATED_PART.test(text)) return [];
  const candidates = [...text.matchAll(LONG_WORD)].filter(([word]) => isCandidate(word));
  if (candidates.length === 0) return [];
  const content = candidates.map(([word]) => `${SCHEME}${word}\n`).join('');
  scanners ??= createScanners();
  findings = [];
  for (const scanner of scanners) scanner.file({ content, ext: '' });
  const remaining = findings.sort((a, b) => b.start - a.start);
  const spans: MaskSpan[] = [];
  let offset = 0;
  for (const { 0: word, index } of candidates) {
    const shift = index - offset - SCHEME.length;
    offset += SCHEME.length + word.length + 1;
    for (let finding = remaining.at(-1); finding && finding.start < offset; finding = remaining.at(-1)) {
      const { start, end, label } = finding;
      remaining.pop();
      if (!isSlug(content.slice(start, end)))
        spans.push({ start: Math.max(index, start + shift), end: end + shift, label });
    }
  }
  return spans;
}
