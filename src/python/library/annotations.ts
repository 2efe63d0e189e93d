import type { InterpreterState } from '../evaluate/interpreter-state';
import type { Expression } from '../syntax/ast';
import type { Value } from '../values';

/** One type that an annotation allows. */
export interface TypeOption {
  /** In lower case and without its module: `list` for `typing.List[str]`. */
  name: string;
  /** The expressions in its subscript. */
  typeArguments: readonly Expression[];
  /** The value that the name resolves to in its module. */
  resolvedValue?: Value;
}

/** The members of a union. An `Annotated` is left as it is, unless it only describes or bounds its type. */
export function getUnionMembers(state: InterpreterState, annotation: Expression): TypeOption[] {
  if (annotation.kind === 'group') return getUnionMembers(state, annotation.value);
  if (annotation.kind === 'binary')
    return [annotation.left, annotation.right].flatMap((side) => getUnionMembers(state, side));
  const head = annotation.kind === 'subscript' ? annotation.object : annotation;
  const index = annotation.kind === 'subscript' ? annotation.index : undefined;
  const typeArguments = index?.kind === 'tuple' ? index.items : index ? [index] : [];
  // A forward reference is a string. Only a union of simple names is supported.
  const annotationText = state.getSourceText(head).replace(/["'\s]/g, '');
  if (annotationText.includes('[')) return [];
  return annotationText.split('|').flatMap((dottedName) => {
    const resolvedValue = state.modulesByFile.get(annotation.file)?.scope.lookUpName(dottedName);
    const isAlias =
      resolvedValue?.kind === 'external' &&
      /^typing(_extensions)?\.(Annotated|Literal)$/.test(resolvedValue.name);
    const name = (isAlias ? resolvedValue.name : dottedName).replace(/^.*\./, '').toLowerCase();
    if (name === 'optional' || name === 'union')
      return typeArguments.flatMap((member) => getUnionMembers(state, member));
    const [type, ...metadata] = typeArguments;
    const isMetadata = (item: Expression) =>
      item.kind === 'string' || /^(pydantic\.)?Field\(/.test(state.getSourceText(item));
    return name === 'annotated' && type && metadata.every(isMetadata)
      ? getUnionMembers(state, type)
      : { name, typeArguments, resolvedValue };
  });
}
