/** Setting and resetting one field. */

import { truncateToLine } from '../common/truncate-to-line';
import { findStringTokens } from '../python/edit/code';
import { EditRejectedError } from '../python/edit/edit-rejected-error';
import { editInsideString, formatConcatenatedString } from '../python/edit/string-edit';
import type { Quote } from '../python/edit/string-literal';
import { detectCodeStyle } from '../python/edit/style';
import { diffText } from '../python/edit/text-diff';
import type { PassedArgument } from '../python/values';
import type { FieldValue } from '../tree/edit-intent';
import { FIELD, type FieldId, isFieldId } from '../tree/fields';
import { getDeclaredValue } from '../tree/inherit-fields';
import type { Scalar } from '../tree/model';
import { getEffectiveCall } from '../tree/read/sdk-calls';
import { findTypoCorrection } from '../tree/rules/typo-correction';
import { createScalar } from '../tree/values';
import { findDataCell, findFieldArgument, getFieldSlots, getNestedFields } from './field-slots';
import { getLoopSlots } from './loop-slots';
import type { EditOperation, EditStrategy } from './operation';
import { findOtherReference, isEnumValue } from './other-references';
import { getKeywordSlots, replaceCode } from './slots';
import { requireDeclarationCall, type TreeSnapshot } from './snapshot';
import { ANY_VALUE, type ExpectedValue, getValueFingerprint } from './tree-signature';
import {
  type CodeGenerator,
  createExpressionGenerator,
  formatLiteral,
  getLiteralValue,
  parseExpression,
} from './value-code';

/**
 * Creates an operation after which the agent at `path` declares `expected` for `field`, or omits it if
 * undefined.
 */
export function createFieldOperation(
  path: string,
  field: FieldId,
  expected: ExpectedValue | undefined,
  strategies: EditStrategy[],
): EditOperation {
  return {
    fields: [field],
    affectedPaths: [path],
    strategies,
    applyToSignature(getSignature) {
      const signature = getSignature(path);
      signature.declaredFields[field] = expected;
      if (field === 'name') signature.name = typeof expected === 'string' ? JSON.parse(expected) : '';
      if (field === 'subagents') signature.children = undefined;
      // The root's access is a keyword of its sandbox.
      if (path === '' && field === 'environment') signature.declaredFields.sandbox_access = ANY_VALUE;
      if (path === '' && field === 'sandbox_access') signature.declaredFields.environment = ANY_VALUE;
      return signature;
    },
  };
}

export function getWriteStrategies(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  code: CodeGenerator,
): EditStrategy[] {
  return getFieldSlots(snapshot, snapshot.getAgent(path).node, field).map((slot) => ({
    write: (builder) => slot.write(builder, code(builder, slot.location)),
  }));
}

export function setField(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  input: FieldValue,
): EditOperation {
  const parsed = typeof input === 'object' ? parseExpression(snapshot, input.python) : undefined;
  const value = parsed ? getLiteralValue(parsed) : (input as Scalar);
  const code: CodeGenerator = parsed
    ? createExpressionGenerator(snapshot, parsed)
    : (builder, location) =>
        formatLiteral(value ?? null, detectCodeStyle(builder.getOriginalModule(location.file)));
  const strategies = getWriteStrategies(snapshot, path, field, code);
  if (value === undefined || value === null) return createFieldOperation(path, field, ANY_VALUE, strategies);

  checkType(field, value);
  const argument = findFieldArgument(snapshot, snapshot.getAgent(path).node, field);
  const originStrategies = argument
    ? getOriginStrategies(snapshot, argument, value, parsed && code)
    : getDataCellStrategies(snapshot, path, field, code);
  return createFieldOperation(path, field, getValueFingerprint(createScalar(value)), [
    ...originStrategies,
    ...strategies,
  ]);
}

function getDataCellStrategies(
  snapshot: TreeSnapshot,
  path: string,
  field: FieldId,
  code: CodeGenerator,
): EditStrategy[] {
  const { node } = snapshot.getAgent(path);
  const isCreatedByLoop = getLoopSlots(snapshot, node, getFieldSlots(snapshot, node, field)).length > 0;
  const cell = isCreatedByLoop && findDataCell(snapshot, node, field);
  return cell ? [{ write: (builder) => replaceCode(builder, cell, code(builder, cell)) }] : [];
}

function checkType(field: FieldId, value: string | number | boolean): void {
  const { type } = FIELD[field];
  const [expectedType, typeLabel] = {
    text: ['string', 'text'],
    choice: ['string', 'text'],
    number: ['number', 'a number'],
    switch: ['boolean', 'True or False'],
    list: ['', 'a list'],
    object: [typeof value, ''],
  }[type.kind];
  if (typeof value !== expectedType) throw new EditRejectedError(`${field} takes ${typeLabel}.`);
  if (type.kind === 'number' && type.integer && !Number.isSafeInteger(value)) {
    throw new EditRejectedError(`${field} takes an integer.`);
  }
}

/** Strategies that edit a value at its definition: a constant, a factory's default or a prompt file. */
function getOriginStrategies(
  snapshot: TreeSnapshot,
  { value: oldValue, node }: PassedArgument,
  value: Scalar,
  code?: CodeGenerator,
): EditStrategy[] {
  if (
    oldValue.kind !== 'str' &&
    oldValue.kind !== 'int' &&
    oldValue.kind !== 'float' &&
    oldValue.kind !== 'bool'
  )
    return [];
  const { origin } = oldValue;
  if (isEnumValue(snapshot, origin)) return [];
  const common = { editsOrigin: true, otherReference: findOtherReference(snapshot, origin, node) };
  const module = snapshot.getModule(origin.file);
  const tokens = findStringTokens(module.text.slice(origin.start, origin.end));
  const style = {
    ...detectCodeStyle(module),
    ...(tokens[0] && { quote: tokens[0].delimiter.charAt(0) as Quote }),
  };
  const concatenated =
    typeof value === 'string' && tokens.length > 1
      ? formatConcatenatedString(module, origin, value, style)
      : undefined;
  const replaceStrategy: EditStrategy = {
    ...common,
    write: (builder) =>
      replaceCode(builder, origin, code?.(builder, origin) ?? concatenated ?? formatLiteral(value, style)),
  };
  if (oldValue.kind !== 'str' || typeof value !== 'string' || code) return [replaceStrategy];
  if (oldValue.textFile)
    return [{ ...common, write: createPromptFileWriter(oldValue.textFile, oldValue.value, value) }];

  const isSimple =
    origin.kind === 'string' &&
    tokens.length === 1 &&
    tokens[0]?.prefix === '' &&
    tokens[0].delimiter.length === 1;
  const innerEdits = isSimple ? undefined : editInsideString(module, origin, oldValue.value, value);
  return innerEdits
    ? [{ ...common, write: (builder) => builder.applyEdits(origin.file, innerEdits) }, replaceStrategy]
    : [replaceStrategy];
}

/** Preserves the leading and trailing text that `strip` removes from the file's content. */
function createPromptFileWriter(file: string, before: string, after: string): EditStrategy['write'] {
  return (builder) => {
    const text = builder.getText(file) ?? '';
    const eol = /\r\n/.test(text) ? '\r\n' : '\n';
    const changed = text.replaceAll('\r\n', '\n').replace(before, () => after);
    builder.applyEdits(file, diffText(text, changed.replaceAll('\n', eol)));
  };
}

/** `keyword` may also be an unrecognized keyword argument of the agent. */
export function resetField(snapshot: TreeSnapshot, path: string, keyword: string): EditOperation {
  const { node } = snapshot.getAgent(path);
  const otherKeyword = node.otherKeywords?.find(
    ({ name, within }) => keyword === name || keyword === `${within}.${name}`,
  );
  if (otherKeyword) {
    const call = requireDeclarationCall(node);
    const containerCall =
      (otherKeyword.within && getEffectiveCall(call.keywords.get(otherKeyword.within)?.value)) || call;
    const strategies = getKeywordSlots(containerCall, otherKeyword.name).map(({ remove }) => ({
      write: remove,
    }));
    return {
      fields: [],
      affectedPaths: [path],
      strategies,
      applyToSignature: (getSignature) => getSignature(path),
    };
  }
  if (getNestedFields(keyword).length > 0) return setContainer(snapshot, path, keyword);
  const field = parseFieldId(keyword);
  const strategies = getFieldSlots(snapshot, node, field).map(({ remove }) => ({ write: remove }));
  const isAbsent: ExpectedValue = (value) => value === undefined;
  return createFieldOperation(
    path,
    field,
    isAbsent,
    getDeclaredValue(node, field)
      ? [...getDataCellStrategies(snapshot, path, field, () => 'None'), ...strategies]
      : [{ write: () => {} }],
  );
}

/** Writes or removes a whole `Builtins(...)` or `SubagentPolicy(...)`. */
export function setContainer(
  snapshot: TreeSnapshot,
  path: string,
  keyword: string,
  python?: string,
): EditOperation {
  const code =
    python === undefined ? undefined : createExpressionGenerator(snapshot, parseExpression(snapshot, python));
  const strategies = getKeywordSlots(requireDeclarationCall(snapshot.getAgent(path).node), keyword).map(
    (slot): EditStrategy => ({
      write: (builder) => (code ? slot.write(builder, code(builder, slot.location)) : slot.remove(builder)),
    }),
  );
  const fields = getNestedFields(keyword);
  return {
    fields,
    affectedPaths: [path],
    strategies,
    applyToSignature(getSignature) {
      for (const id of fields) getSignature(path).declaredFields[id] = code && ANY_VALUE;
      return getSignature(path);
    },
  };
}

export function parseFieldId(name: string): FieldId {
  if (isFieldId(name)) return name;
  const suggestion = findTypoCorrection(name, Object.keys(FIELD));
  const hint = suggestion
    ? `Did you mean ${suggestion}?`
    : `Its fields are ${Object.keys(FIELD).join(', ')}.`;
  throw new EditRejectedError(`An agent has no field called ${truncateToLine(name, 40)}. ${hint}`);
}
