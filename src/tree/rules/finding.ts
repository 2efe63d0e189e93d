import type { EditIntent } from '../edit-intent';
import type { Problem, SourceSpan } from '../model';
import type { RuleId } from './table';

export type Fix =
  | { kind: 'edit'; title: string; intent: EditIntent }
  /** Replaces the word `from` with `to` within `span`. */
  | { kind: 'respell'; title: string; span: SourceSpan; from: string; to: string };

/** A problem with its quick fixes and related locations. */
export interface RuleFinding extends Problem {
  rule: RuleId;
  fixes?: Fix[];
  /** The other locations of a conflict. */
  related?: { span: SourceSpan; message: string }[];
}
