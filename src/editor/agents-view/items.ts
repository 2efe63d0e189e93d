import type { FieldId } from '../../tree/fields';
import type { TreeRef } from '../../tree/model';

interface AgentItemBase {
  tree: TreeRef;
  path: string;
}

/** A row of the Agents view. It stores only a reference, which is resolved in the latest tree on render. */
export type AgentsItem =
  | ({ kind: 'agent' } & AgentItemBase)
  /** Groups the fields of an agent that has subagents, to keep the subagents visible. */
  | ({ kind: 'fields' } & AgentItemBase)
  /** Groups the fields that have their default value. */
  | ({ kind: 'defaults' } & AgentItemBase)
  | ({ kind: 'field'; field: FieldId } & AgentItemBase)
  /** One element of a list field, such as a tool, hook or connector. */
  | ({ kind: 'entry'; field: FieldId; index: number } & AgentItemBase)
  | ({ kind: 'problem'; index: number } & AgentItemBase)
  | { kind: 'group'; group: TreeGroup };

export type TreeGroup = 'unattached' | 'tests';
