import { RUN_LIMITS } from '../limits';
import { listVariants } from './encodings';
import { findPartialKey, scanKeyFormats } from './key-formats';
import { scanLabelledValues } from './labelled-values';
import { classifyLabel, isSecretValue } from './labels';
import {
  ESCAPED_PREFIX,
  formatMask,
  formatPartLabel,
  MASK_PREFIX,
  type MaskSpan,
  NUMBER_SUFFIX,
  normalizeSecretName,
  parseLabel,
} from './mask-format';
import { isLikelyGenerated } from './ordinary-words';
import { SecretStore } from './secret-store';
import type { Secret } from './secrets';
import { isLabel, isShort } from './short-values';
import { mergeSpans } from './spans';
import { ValueIndex } from './value-index';

/** More than any pattern looks behind a value. */
const CONTEXT_LENGTH = 128;
/** Past this length, pending text is scanned again only when it has grown by a quarter or a word has ended. */
const RESCAN_LENGTH = 256;
const MAX_REMEMBERED_VALUES = 100_000;
const LITERAL_MASK = /\[masked:(?:[^\]\n[]{0,200}\])?/g;

/** Masks text that arrives in chunks. Joined, its results equal the whole text's mask. */
export interface MaskedStream {
  /** Returns the text that is safe to emit, and buffers any suffix that may be the start of a secret. */
  push(chunk: string): string;
  flush(): string;
}

interface MaskerOptions {
  /** Once a value is detected by its label, later occurrences without a label are masked too. */
  remembers?: boolean;
  /** If set, secrets without a variable are numbered, and this suffix follows each number. */
  ordinalSuffix?: string;
}

/**
 * Names a secret without a variable after its `label`. The space prevents a collision with a variable name.
 */
const formatContextName = (label: string) => `${normalizeSecretName(label.slice(-48))} value`;

/** Replaces known secrets with `[masked:VARIABLE]`, and others with a mask that names their format or label. */
export class Masker {
  private readonly store: SecretStore;
  private readonly remembered = new ValueIndex();
  private readonly numberedLabels = new Map<string, string>();
  private escapesLiterals = false;

  constructor(
    secrets: readonly Secret[] | SecretStore,
    private readonly options: MaskerOptions = {},
  ) {
    this.store = SecretStore.from(secrets);
  }

  /** Calls `mask` again if it has found a new value, which may also occur before its label. */
  maskCompletely<Value>(mask: () => Value, escapesLiterals = false) {
    this.escapesLiterals = escapesLiterals;
    const { size } = this.remembered;
    const masked = mask();
    const result = this.remembered.size === size ? masked : mask();
    this.escapesLiterals = false;
    return result;
  }

  maskText(text: string): string {
    return this.replaceSpans(text, this.scanText(text, true).spans, 0, text.length).masked;
  }

  /** Masks only the values of variables. */
  maskKnownValues(text: string) {
    return this.replaceSpans(text, mergeSpans(this.store.index.scan(text).spans), 0, text.length).masked;
  }

  /** Masks every string and key of a JSON value, keeping its shape as deep as a run may keep it. */
  maskJson<T>(value: T, remainingDepth = RUN_LIMITS.eventDepth, key = ''): T {
    if (typeof value === 'string') return this.maskString(key, value) as T;
    if (typeof value === 'number' || typeof value === 'bigint')
      return (this.maskNumber(key, String(value)) ?? value) as T;
    if (typeof value !== 'object' || value === null) return value;
    if (remainingDepth < 0) return '…' as T;
    if (Array.isArray(value)) return value.map((item) => this.maskJson(item, remainingDepth - 1, key)) as T;
    // As in a list of headers or variables: `{"name": "password", "value": "…"}`.
    const valueLabel = 'name' in value && typeof value.name === 'string' ? value.name : 'value';
    const entries = Object.entries(value).map(([name, item]) => [
      this.maskText(name),
      this.maskJson(item, remainingDepth - 1, name === 'value' ? valueLabel : name),
    ]);
    // Two keys may have one mask, and neither's value may be lost.
    const masked = Object.fromEntries(entries);
    if (Object.keys(masked).length === entries.length) return masked;
    return Object.fromEntries(
      entries.map(([name, item], index) => [name.replace(/(\[masked:[^\]]*)\]/, `$1 ${index + 1}]`), item]),
    ) as T;
  }

  createStream(): MaskedStream {
    let context = '';
    let pending = '';
    let scannedLength = 0;
    const emitMasked = (isLast: boolean) => {
      const text = context + pending;
      const { spans, pendingIndex } = this.scanText(text, isLast);
      const { masked, end } = this.replaceSpans(
        text,
        spans,
        context.length,
        Math.max(context.length, pendingIndex),
      );
      context = text.slice(Math.max(0, end - CONTEXT_LENGTH), end);
      pending = text.slice(end);
      scannedLength = pending.length;
      return masked;
    };
    return {
      push(chunk) {
        pending += chunk;
        const canWait =
          scannedLength > RESCAN_LENGTH && pending.length < scannedLength * 1.25 && !/\s/.test(chunk);
        return canWait ? '' : emitMasked(false);
      },
      flush: () => emitMasked(true),
    };
  }

  private maskNumber(key: string, digits: string) {
    const storedEntry = this.store.index.get(digits);
    if (storedEntry && (isLabel(key) || (storedEntry.rule !== 'afterLabel' && !isShort(digits))))
      return formatMask(parseLabel(storedEntry.label).name + NUMBER_SUFFIX);
    const isPassword = digits.length >= 4 && classifyLabel(key) === 'password';
    return isPassword ? formatMask(formatContextName(key) + NUMBER_SUFFIX) : undefined;
  }

  private maskString(key: string, value: string) {
    const storedEntry = this.store.index.get(value);
    const kind = classifyLabel(key);
    if (storedEntry && (kind || isLabel(key))) return formatMask(storedEntry.label);
    const candidate = /cookies?$/i.test(key) ? value.replaceAll('; ', ';') : value;
    const scheme = (kind && /^(?:token|api-?key|key|bot|oauth) /i.exec(value)?.[0]) || '';
    if (
      !kind ||
      /^(?:bearer|basic) /i.test(value) ||
      !isSecretValue(kind, candidate.slice(scheme.length), 'literal')
    )
      return this.maskText(value);
    const span = { start: scheme.length, end: value.length, label: key };
    return this.replaceSpans(value, this.scanText(value, true, span).spans, 0, value.length).masked;
  }

  /** The spans are in order and do not overlap. Unless `isComplete`, more text may follow. */
  private scanText(text: string, isComplete: boolean, keyedSpan?: MaskSpan) {
    const [stored, keys, labelled] = [
      this.store.index.scan(text),
      scanKeyFormats(text),
      scanLabelledValues(text),
    ];
    const remembered = this.remembered.scan(text);
    const scans = [stored, keys, labelled, remembered];
    if (isComplete && !keyedSpan && scans.every(({ spans }) => spans.length === 0))
      return { spans: [], pendingIndex: text.length };
    let pendingIndex = isComplete
      ? text.length
      : Math.min(
          ...scans.map((scan) => scan.pendingIndex),
          ...[this.store.index, this.remembered].map((index) => index.findPartialPrefix(text)),
          findPartialKey(text),
        );
    const contextual = (keyedSpan ? [keyedSpan] : labelled.spans).map((span) => ({
      ...span,
      label: formatContextName(span.label),
    }));
    // A span that reaches into the pending text may still be replaced by a longer one.
    for (const { start, end } of isComplete
      ? []
      : [...stored.spans, ...keys.spans, ...contextual, ...remembered.spans].sort(
          (a, b) => b.start - a.start,
        ))
      if (start < pendingIndex && end > pendingIndex) pendingIndex = start;
    const anonymous = mergeSpans(keys.spans, contextual)
      .filter(({ end }) => end <= pendingIndex)
      .map((span) => ({ ...span, label: this.getLabel(text.slice(span.start, span.end), span.label) }));
    if (this.options.remembers) {
      const labelledStarts = new Set(contextual.map(({ start }) => start));
      for (const { start, end, label } of anonymous)
        if (labelledStarts.has(start)) this.rememberValue(text.slice(start, end), label);
    }
    return { spans: mergeSpans(stored.spans, anonymous, remembered.spans), pendingIndex };
  }

  private getLabel(value: string, description: string) {
    const { ordinalSuffix } = this.options;
    const existing = this.store.index.get(value)?.label ?? this.numberedLabels.get(value);
    if (existing || ordinalSuffix === undefined || this.numberedLabels.size >= MAX_REMEMBERED_VALUES)
      return existing ?? description;
    const label = `${description} #${this.numberedLabels.size + 1}${ordinalSuffix}`;
    this.numberedLabels.set(value, label);
    return label;
  }

  private rememberValue(value: string, label: string) {
    const isNew = !this.remembered.get(value) && !this.store.index.get(value);
    if (!isLikelyGenerated(value) || !isNew || this.remembered.size >= MAX_REMEMBERED_VALUES) return;
    const variants = /^[\w.-]+$/.test(value) ? new Map([[value, '']]) : listVariants(value);
    for (const [text, encodings] of variants)
      this.remembered.add(text, { label: label + encodings, rule: 'anywhere' });
    // Such as each cookie of a header.
    for (const [, field = ''] of value.matchAll(/=([\w.%-]+)/g))
      if (isLikelyGenerated(field))
        this.remembered.add(field, { label: formatPartLabel(label), rule: 'anywhere' });
  }

  /** Masks from `start` up to `limit`, or past it to the end of a span that begins before it. */
  private replaceSpans(text: string, spans: readonly MaskSpan[], start: number, limit: number) {
    let masked = '';
    let end = start;
    for (const span of spans) {
      if (span.start >= limit) break;
      if (span.end <= end) continue;
      masked += this.escapeLiterals(text.slice(end, Math.max(end, span.start))) + formatMask(span.label);
      end = span.end;
    }
    return { masked: masked + this.escapeLiterals(text.slice(end, limit)), end: Math.max(end, limit) };
  }

  private escapeLiterals(text: string) {
    if (!this.escapesLiterals || !text.includes(MASK_PREFIX)) return text;
    return text.replace(LITERAL_MASK, (mask) =>
      this.store.unresolvedMasks.has(mask) ? mask : mask.replace(MASK_PREFIX, ESCAPED_PREFIX),
    );
  }
}
