import fc from 'fast-check';
import type { ItemDefinitions } from '../../src/refactor/plan';
import type { EditIntent, ListItem } from '../../src/tree/edit-intent';
import type { ResolvedTree } from '../../src/tree/inherit';
import { getListItems } from '../../src/tree/values';

const specialFragments = fc.constantFrom(
  '"',
  "'",
  '"""',
  "'''",
  '\\',
  '\n',
  '\n\n',
  '  ',
  '{x}',
  '#',
  '\t',
  'é',
  '😀',
  'word ',
  ')',
);

/** Random inputs for one edit. Their meaning depends on the tree that the previous edits produced. */
export const arbitraryEditSeed = fc.record({
  rolls: fc.array(fc.noBias(fc.nat(9999)), { minLength: 5, maxLength: 5 }),
  text: fc.array(specialFragments, { maxLength: 8 }).map((parts) => `Say${parts.join('')}.`),
});

const LISTS = ['tools', 'tools', 'hooks', 'connectors', 'mcps'] as const;

export function createRandomEdit(
  { rolls, text }: { rolls: number[]; text: string },
  sequenceNumber: number,
  { nodes }: ResolvedTree,
  definitions: ItemDefinitions,
): { intent: EditIntent; label?: string } {
  const remainingRolls = [...rolls];
  const pickOne = <T>(choices: readonly T[]) => choices[(remainingRolls.shift() ?? 0) % choices.length]!;
  const kind = pickOne([
    'set',
    'set',
    'set',
    'reset',
    'clear',
    'addItem',
    'addItem',
    'removeItem',
    'add',
    'add',
    'rename',
    'duplicate',
    'reorder',
    'move',
    'move',
    'remove',
  ] as const);
  const requiresSubagent = ['rename', 'duplicate', 'reorder', 'move', 'remove'].includes(kind);
  const agent = pickOne(requiresSubagent && nodes.length > 1 ? nodes.slice(1) : nodes);
  const { path, node } = agent;
  const name = `made-${sequenceNumber}`;
  // A `completion` overrides the model settings, and the SDK then reports them as declared.
  const modelValues = node.declaredFields.completion
    ? []
    : ([
        ['model', name],
        ['temperature', 0.35],
        ['reasoning_effort', 'low'],
      ] as const);
  const values = [
    ...modelValues,
    ['max_iterations', 3],
    ['builtins.skills', false],
    ['builtins.subagents', true],
  ] as const;

  switch (kind) {
    case 'set': {
      const previousValue = node.declaredFields.instructions?.value;
      const amended =
        previousValue?.kind === 'scalar' ? String(previousValue.value).replace(/ \w+/, ` ${text}`) : text;
      const [field, value] = pickOne([
        ...values,
        ['instructions', text],
        ['instructions', amended],
        ['description', text],
      ] as const);
      return { intent: { kind, path, field, value } };
    }
    case 'reset': {
      const declaredFieldIds = [...values.map(([id]) => id), ...LISTS].filter(
        (id) => node.declaredFields[id],
      );
      return { intent: { kind, path, field: pickOne(declaredFieldIds) ?? 'tools' } };
    }
    case 'clear':
      return { intent: { kind, path, field: pickOne(LISTS) } };
    case 'addItem': {
      const tool = `tool_${sequenceNumber}`;
      const existingItems = (['tools', 'hooks'] as const).flatMap((field) =>
        definitions[field].map(
          ({ file, variable, name }) => [field, { kind: 'definition', file, variable }, name] as const,
        ),
      );
      const [field, item, label] = pickOne<readonly [string, ListItem, string]>([
        ['tools', { kind: 'newTool', name: tool, description: text }, tool],
        ['connectors', { kind: 'connector', name: tool }, tool],
        ['mcps', { kind: 'mcp', name: tool, url: 'https://example.com/mcp' }, tool],
        ...existingItems,
      ]);
      return { intent: { kind, path, field, item, keepInherited: pickOne([true, true, false]) }, label };
    }
    case 'removeItem': {
      const items = LISTS.flatMap((field) =>
        getListItems(agent.fields[field].value).map(({ name }, index) => ({ field, name, index })),
      );
      return {
        intent:
          items.length > 0 ? { kind, path, ...pickOne(items) } : { kind: 'clear', path, field: 'tools' },
      };
    }
    case 'add':
      return { intent: { kind, path, name, description: text, instructions: `${text}\nThen stop.` } };
    case 'rename':
    case 'duplicate':
      return { intent: { kind: path ? kind : 'duplicate', path, name } };
    case 'reorder':
      return { intent: { kind, path, index: pickOne([...(agent.parent?.children ?? nodes).keys()]) } };
    case 'move': {
      const parents = nodes.filter((other) => !`${other.path}/`.startsWith(`${path}/`));
      return {
        intent: { kind, path, parent: pickOne(parents)?.path ?? '', keepSettings: pickOne([true, false]) },
      };
    }
    case 'remove':
      return { intent: { kind, path } };
  }
}
