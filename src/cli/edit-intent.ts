import type { EditIntent, FieldValue } from '../tree/edit-intent';
import { FIELD, isFieldId } from '../tree/fields';
import type { EditFlags } from './edit';

const OPERANDS = new Map([
  ['set', ['FIELD', 'VALUE']],
  ['reset', ['FIELD']],
  ['clear', ['FIELD']],
  ['add', ['NAME']],
  ['rename', ['NAME']],
  ['move', ['PARENT']],
  ['remove', []],
]);

const normalizeNodePath = (node: string) => node.replace(/^\/+|\/+$/g, '');

export function parseEditIntent(
  node: string,
  [edit = '', ...operands]: string[],
  flags: EditFlags,
): EditIntent {
  const expectedOperands = OPERANDS.get(edit);
  if (!expectedOperands)
    throw new Error(`${edit} is not an edit. The edits are ${[...OPERANDS.keys()].join(', ')}.`);
  if (operands.length !== expectedOperands.length) {
    const extraOperandHint =
      operands.length > expectedOperands.length ? ` It does not take ${operands.at(-1)}.` : '';
    throw new Error(`Write this edit as: ${[edit, ...expectedOperands].join(' ')}.${extraOperandHint}`);
  }
  const [first = '', second = ''] = operands;
  const path = normalizeNodePath(node);
  const { description, instructions, keepSettings } = flags;
  switch (edit) {
    case 'set':
      return {
        kind: edit,
        path,
        field: first,
        value: flags.expression ? { python: second } : parseFieldValue(first, second),
      };
    case 'reset':
    case 'clear':
      return { kind: edit, path, field: first };
    case 'add':
      if (description === undefined || instructions === undefined)
        throw new Error('add needs --description and --instructions.');
      return { kind: edit, path, name: first, description, instructions };
    case 'rename':
      return { kind: edit, path, name: first };
    case 'move':
      return { kind: edit, path, parent: normalizeNodePath(first), keepSettings };
    default:
      return { kind: 'remove', path };
  }
}

function parseFieldValue(field: string, text: string): FieldValue {
  const kind = isFieldId(field) ? FIELD[field].type.kind : undefined;
  if (kind === 'text' || kind === 'choice') return text;
  // `inspect` displays booleans as on and off.
  if (kind === 'switch' && /^(on|off|true|false)$/.test(text)) return text === 'on' || text === 'true';
  return { python: text };
}
