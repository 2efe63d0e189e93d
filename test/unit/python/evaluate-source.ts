import { evaluateFile } from '../../../src/python/evaluate/evaluate';
import { formatRepr } from '../../../src/python/repr';
import type { Value } from '../../../src/python/values';
import { createMemoryFiles, loadTestParser } from '../../support/python';

const parser = await loadTestParser();
const PRELUDE = 'import os, sdk, outside\nFLAG = outside.flag()\n';

/** Evaluates /p/main.py. `sdk` is pure, `outside` is any other library, and `FLAG` is unknown. */
export function evaluateSource(mainSource: string, otherFiles: Record<string, string> = {}) {
  const texts = Object.entries({ 'main.py': PRELUDE + mainSource, ...otherFiles });
  return evaluateFile('/p/main.py', {
    files: createMemoryFiles(Object.fromEntries(texts.map(([name, text]) => [`/p/${name}`, text]))),
    parser,
    root: '/p',
    importRoots: ['/p', '/p/src'],
    isPure: (name) => /^sdk\b/.test(name),
    isRecord: (name) => name === 'sdk.Thing',
  });
}

/**
 * `?` is an unknown, with `(a|b)` for its branches and `=a` for its fallback. `*(a|b)` is an unknown segment.
 */
export function formatTestValue(value: Value | undefined): string {
  if (!value) return 'unbound';
  const formatBranches = (elements?: readonly Value[]) =>
    elements?.length ? `(${elements.map(formatTestValue).join('|')})` : '';
  switch (value.kind) {
    case 'unknown':
      return `?${formatBranches(value.branches)}${value.fallback ? `=${formatTestValue(value.fallback)}` : ''}`;
    case 'list':
    case 'tuple':
      return `[${value.items.map((item) => (item.isUnknownSegment ? `*${formatBranches(item.value.branches)}` : formatTestValue(item.value))).join(', ')}]`;
    case 'dict': {
      const entries = [...value.entries.values()].map(
        (entry) => `${formatTestValue(entry.key)}: ${formatTestValue(entry.value)}`,
      );
      return `{${[...entries, ...(value.rest ? ['**'] : [])].join(', ')}}`;
    }
    case 'call': {
      const keywords = [...value.keywords].map(
        ([name, argument]) => `${name}=${formatTestValue(argument.value)}`,
      );
      const elements = [...value.positional.map((argument) => formatTestValue(argument.value)), ...keywords];
      return `${value.name}(${[...elements, ...(value.moreKeywords ? ['**'] : [])].join(', ')})`;
    }
    default:
      return formatRepr(value);
  }
}

/** Evaluates `mainSource` and returns the formatted value of its variable `x`. */
export function evaluateVariableX(mainSource: string, otherFiles?: Record<string, string>) {
  const evaluation = evaluateSource(mainSource, otherFiles);
  if (evaluation.errors[0]) throw new Error(evaluation.errors[0].message);
  return formatTestValue(evaluation.globals.get('x'));
}
