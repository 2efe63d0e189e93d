import type { EditBuilder } from '../python/edit/edit-builder';
import type { OffsetSpan } from '../python/span';
import type { FieldId } from '../tree/fields';
import type { TreeSnapshot } from './snapshot';
import type { TreeSignature } from './tree-signature';

/** One way to implement an operation. Its result must be verified by analyzing the edited code. */
export interface EditStrategy {
  write(builder: EditBuilder): void;
  /** Set if it edits the value at its definition, so any field of other agents may change. */
  editsOrigin?: boolean;
  /** A reference to the edited value outside this agent's declaration. */
  otherReference?: OffsetSpan;
}

/** One change to a tree: its expected result, and its strategies in order of preference. */
export interface EditOperation {
  /** The only fields in which agents that share the edited code may change too. */
  fields: FieldId[];
  /** The paths of the agents whose declarations change. */
  affectedPaths: string[];
  /** Applies the expected change to the signatures, and returns that of the agent to select. */
  applyToSignature(getSignature: (path: string) => TreeSignature): TreeSignature;
  strategies: EditStrategy[];
}

export type EditStep = (snapshot: TreeSnapshot) => EditOperation;
