import type { Module, Name } from '../syntax/ast';
import { getAssignmentTargets } from '../syntax/targets';
import { walkNodes } from '../syntax/walk';

/** Constructs that bind names which the evaluator may miss. */
const DYNAMIC_BINDING_PATTERN =
  /import\s*\*|\b(globals|locals|vars|exec|eval)\(|\bimport builtins\b|__builtins__|sys\.modules/;
/** Python's remaining built-in names, and those that a notebook or `gettext` adds. */
const POSSIBLE_BUILTIN_PATTERN =
  /^_|(ExceptionGroup|Exit|Iteration)$|^(display|get_ipython|copyright|credits|license)$/;

/**
 * Returns why Python would raise NameError for a name that was unbound when read. Unless
 * `isUnconditionalRead`, that is certain only if the file never binds the name.
 */
export function getUndefinedReason(
  module: Module,
  { id }: Pick<Name, 'id'>,
  isUnconditionalRead: boolean,
): 'never' | 'later' | undefined {
  if (
    module.errors.length > 0 ||
    POSSIBLE_BUILTIN_PATTERN.test(id) ||
    DYNAMIC_BINDING_PATTERN.test(module.text)
  )
    return undefined;
  let isBound = false;
  let mayBeBoundElsewhere = false;
  walkNodes(module.body, (node) => {
    if (node.kind === 'global') mayBeBoundElsewhere ||= node.names.some((name) => name.id === id);
    else if (node.kind === 'imported') isBound ||= (node.alias ?? node.name.split('.')[0]) === id;
    else isBound ||= getAssignmentTargets(node).some((target) => target.kind === 'name' && target.id === id);
    // Type parameters are not in the syntax tree.
    if (node.kind === 'def' || node.kind === 'class') {
      const header = module.text.slice(node.name.end, node.body[0]?.start);
      mayBeBoundElsewhere ||= /^\s*\[[^(]*/.exec(header)?.[0].includes(id) ?? false;
    }
  });
  if (mayBeBoundElsewhere) return undefined;
  return !isBound ? 'never' : isUnconditionalRead ? 'later' : undefined;
}
