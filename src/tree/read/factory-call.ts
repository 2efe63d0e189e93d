import type { SyntaxNode } from '../../python/syntax/ast';
import { walkNodes } from '../../python/syntax/walk';
import type { ExternalCall } from '../../python/values';

const returnExpressionCache = new WeakMap<SyntaxNode, SyntaxNode[]>();

function getReturnExpressions(factory: SyntaxNode): SyntaxNode[] {
  const cached = returnExpressionCache.get(factory);
  if (cached) return cached;
  const results = factory.kind === 'lambda' ? [factory.body] : [];
  walkNodes([factory], (node) => {
    if (node.kind === 'return' && node.value) results.push(node.value);
    return true;
  });
  returnExpressionCache.set(factory, results);
  return results;
}

/** The outermost call that returns this declaration, such as `specialist("returns")`, if any. */
export function findFactoryCall({ origin, caller, variable }: ExternalCall): SyntaxNode | undefined {
  let callSite = origin;
  const isDeclarationResult = (result: SyntaxNode) =>
    result === callSite || (result.kind === 'name' && result.id === variable?.id);
  for (
    let frame = caller;
    frame && getReturnExpressions(frame.function.origin).some(isDeclarationResult);
    frame = frame.outer
  )
    callSite = frame.call;
  return callSite === origin ? undefined : callSite;
}
