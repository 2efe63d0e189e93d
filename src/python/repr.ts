import type { SequenceItem, Value } from './values';

const MAX_DEPTH = 4;
const MAX_ITEMS = 20;
const BRACKETS = { list: '[]', iterator: '[]', tuple: '()', set: '{}' };
const ESCAPES: Record<string, string> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Formats `value` like Python's `repr`, for display. Truncates at `MAX_DEPTH` and `MAX_ITEMS`. */
export function formatRepr(value: Value, depth = 0): string {
  const formatList = <T>(elements: readonly T[], formatElement: (element: T) => string) =>
    depth >= MAX_DEPTH
      ? '…'
      : [
          ...elements.slice(0, MAX_ITEMS).map(formatElement),
          ...(elements.length > MAX_ITEMS ? ['…'] : []),
        ].join(', ');
  switch (value.kind) {
    case 'none':
      return 'None';
    case 'bool':
      return value.value ? 'True' : 'False';
    case 'int':
      return String(value.value);
    case 'float':
      return formatFloatRepr(value.value);
    case 'str':
      return formatStringRepr(value.value);
    case 'path':
      return `Path(${formatStringRepr(value.value)})`;
    case 'dict':
      return `{${formatList([...value.entries.values()], (entry) => `${formatRepr(entry.key, depth + 1)}: ${formatRepr(entry.value, depth + 1)}`)}}`;
    case 'function': {
      const name = value.attributes.get('__name__');
      return name?.kind === 'str' ? name.value : '…';
    }
    case 'class':
    case 'module':
    case 'external':
      return value.name;
    case 'instance':
      return `${value.class.name}(…)`;
    case 'call':
      return value.variable?.id ?? `${value.name.slice(value.name.lastIndexOf('.') + 1)}(…)`;
    case 'native':
      return value.wraps ? formatRepr(value.wraps, depth) : '…';
    case 'unknown':
      return value.expression;
    default: {
      const [open, close] = BRACKETS[value.kind];
      const items = formatList(value.items, (item: SequenceItem) =>
        item.isUnknownSegment ? '…' : formatRepr(item.value, depth + 1),
      );
      return `${open}${items}${value.kind === 'tuple' && value.items.length === 1 ? ',' : ''}${close}`;
    }
  }
}

export function formatFloatRepr(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude !== 0 && (magnitude < 1e-4 || magnitude >= 1e16))
    return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${Object.is(value, -0) ? '-' : ''}${value}.0` : String(value);
}

export function formatStringRepr(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/[\\\p{C}]|[^\P{Z} ]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, digits] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, '0')}`;
  });
  return quote + escaped.replaceAll(quote, `\\${quote}`) + quote;
}
