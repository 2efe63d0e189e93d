import type { Match, Pattern } from '../syntax/ast';
import { getAssignmentTargets } from '../syntax/targets';
import { walkNodes } from '../syntax/walk';
import type { Value } from '../values';
import { bindName } from './assignment';
import { branchOnCondition } from './branching';
import { destructureSubject, type SubpatternPairs } from './destructuring';
import { compareValues, evaluateExpression } from './expressions';
import type { InterpreterState } from './interpreter-state';
import type { Scope } from './scope';
import { getSegmentItem } from './sequences';
import { type ExecutionFrame, executeBlock } from './statements';
import { tryOperation } from './try-operation';
import { makeBool, UndecidableError } from './value-factories';

export function executeMatch(state: InterpreterState, node: Match, frame: ExecutionFrame): boolean {
  const subject = evaluateExpression(state, node.subject, frame.scope);
  const executeCase = (index: number): Value | undefined => {
    const matchCase = node.cases[index];
    if (!matchCase) return subject;
    const { guard } = matchCase;
    const matchResult = matchPattern(state, matchCase.pattern, subject, frame.scope);
    const test = guard
      ? branchOnCondition(
          state,
          matchResult,
          guard,
          () => evaluateExpression(state, guard, frame.scope),
          () => makeBool(false, guard),
        )
      : matchResult;
    const executeBody = () => (executeBlock(state, matchCase.body, frame) ? subject : undefined);
    return branchOnCondition(state, test ?? matchResult, node.subject, executeBody, () =>
      executeCase(index + 1),
    );
  };
  return executeCase(0) !== undefined;
}

function matchPattern(state: InterpreterState, pattern: Pattern, subject: Value, scope: Scope): Value {
  const [makeTrue, makeFalse] = [() => makeBool(true, pattern), () => makeBool(false, pattern)];
  switch (pattern.kind) {
    case 'value-pattern': {
      const operator = pattern.value.kind === 'constant' ? 'is' : '==';
      return compareValues(
        state,
        operator,
        subject,
        evaluateExpression(state, pattern.value, scope),
        pattern,
      );
    }
    case 'capture-pattern': {
      const matchResult = pattern.pattern ? matchPattern(state, pattern.pattern, subject, scope) : makeTrue();
      const bindCapture = () => {
        if (pattern.target) bindName(state, pattern.target, subject, scope);
        return makeTrue();
      };
      return branchOnCondition(state, matchResult, pattern, bindCapture, makeFalse) ?? matchResult;
    }
    case 'or-pattern':
      return pattern.patterns.reduce<Value>(
        (matchResult, next) =>
          branchOnCondition(state, matchResult, pattern, makeTrue, () =>
            matchPattern(state, next, subject, scope),
          ) ?? matchResult,
        makeFalse(),
      );
    case 'star-pattern':
      if (pattern.target) bindName(state, pattern.target, subject, scope);
      return makeTrue();
    default: {
      let subpatterns: SubpatternPairs | undefined;
      const matchResult = tryOperation(state, pattern, () => {
        // Each possible value of an unknown subject would destructure differently.
        if (subject.kind === 'unknown')
          throw new UndecidableError({ ...getSegmentItem(subject), fallback: undefined });
        subpatterns = destructureSubject(state, pattern, subject, scope);
        return makeBool(subpatterns !== undefined, pattern);
      });
      if (matchResult.kind === 'unknown') {
        const unknownCause = state.deriveUnknown(pattern, matchResult, { aliases: [subject] });
        walkNodes([pattern], (subpattern) => {
          for (const target of getAssignmentTargets(subpattern))
            if (target.kind === 'name') bindName(state, target, unknownCause, scope);
        });
      }
      return (subpatterns ?? []).reduce<Value>(
        (previousResult, [subpattern, value]) =>
          branchOnCondition(
            state,
            previousResult,
            pattern,
            () => matchPattern(state, subpattern, value, scope),
            makeFalse,
          ) ?? previousResult,
        matchResult,
      );
    }
  }
}
