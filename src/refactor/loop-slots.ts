/** Sets a field for one agent of a loop with a conditional expression: `"x" if stall == "fish" else None`. */
import { extractCode } from '../python/edit/code';
import { catchRejection, EditRejectedError } from '../python/edit/edit-rejected-error';
import { formatStringLiteral } from '../python/edit/string-literal';
import { detectCodeStyle } from '../python/edit/style';
import { containsRange } from '../python/edit/text-edit';
import type { SyntaxNode } from '../python/syntax/ast';
import type { TreeNode } from '../tree/model';
import { findChildEntry, type Loop } from './entries';
import type { ValueSlot } from './slots';
import { requireDeclarationCall, type TreeSnapshot } from './snapshot';

const getFirstElement = (node: SyntaxNode | undefined) => (node?.kind === 'tuple' ? node.items[0] : node);

/** Generates a condition on the loop variable that is true only for `node`. */
function generateCondition(
  snapshot: TreeSnapshot,
  node: TreeNode,
  loop: Loop,
  row: SyntaxNode,
): string | undefined {
  const module = snapshot.getModule(loop.file);
  const target = loop.kind === 'comprehension' ? loop.clauses[0]?.target : loop.target;
  const [variable, key] = [getFirstElement(target), target?.kind === 'tuple' ? getFirstElement(row) : row];
  if (variable?.kind === 'name' && (key?.kind === 'string' || key?.kind === 'number')) {
    return `${variable.id} == ${extractCode(snapshot.getModule(key.file), key)}`;
  }
  const name = requireDeclarationCall(node).keywords.get('name')?.node;
  if (name?.kind !== 'argument' || name.file !== loop.file || !containsRange(loop, name)) return undefined;
  if (!['name', 'attribute', 'subscript'].includes(name.value.kind)) return undefined;
  return `${extractCode(module, name.value)} == ${formatStringLiteral(node.name, detectCodeStyle(module))}`;
}

export function getLoopSlots(
  snapshot: TreeSnapshot,
  node: TreeNode,
  slots: readonly ValueSlot[],
): ValueSlot[] {
  const entry = catchRejection(() => findChildEntry(snapshot, snapshot.getAgent(node.path)));
  if (entry instanceof EditRejectedError || entry.kind !== 'row' || !entry.loop) return [];
  const { loop } = entry;
  const condition = generateCondition(snapshot, node, loop, entry.node);
  if (!condition) return [];

  const module = snapshot.getModule(loop.file);
  return slots
    .filter(({ location }) => location.file === loop.file && containsRange(loop, location))
    .map((slot) => {
      const currentCode = slot.expression && extractCode(module, slot.expression);
      const getImplicitCode =
        currentCode === undefined
          ? slot.getImplicitCode
          : () => (slot.expression?.kind === 'conditional' ? `(${currentCode})` : currentCode);
      const writeValue: ValueSlot['write'] = (builder, code) =>
        slot.write(
          builder,
          `${code} if ${condition} else ${currentCode ?? slot.getImplicitCode?.(builder) ?? 'None'}`,
        );
      return {
        location: slot.location,
        getImplicitCode,
        write: writeValue,
        remove: (builder) => writeValue(builder, 'None'),
      };
    });
}
