import type { EditRejection } from '../../src/refactor/plan';
import type { FieldDefinition } from '../../src/tree/fields';
import type { ResolvedNode, ResolvedTree } from '../../src/tree/inherit';

/**
 * One source line can lock many fields. Only the first shows the reason inline; the others show it as a
 * tooltip.
 */
export type FieldLock = EditRejection & { isFirst: boolean };

export interface FieldProps {
  tree: ResolvedTree;
  agent: ResolvedNode;
  field: FieldDefinition;
  /** Set if the field cannot be edited safely. */
  locked?: FieldLock;
}
