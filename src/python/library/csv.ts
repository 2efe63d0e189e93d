/** `csv.reader` and `csv.DictReader` in the default dialect, with any delimiter. */

import { createDictFromPairs } from '../evaluate/dicts';
import { evaluateDeferred } from '../evaluate/lazy';
import { requireItemValues } from '../evaluate/sequences';
import { requireString } from '../evaluate/try-operation';
import { UndecidableError } from '../evaluate/value-factories';
import { readFileObject } from './data-files';
import type { Builtin, Invocation } from './invocation';

export const CSV: Record<string, Builtin> = {
  'csv.reader': (call) =>
    evaluateDeferred(call.state, call.at, () => {
      const createStrings = (row: string[]) => row.map((field) => call.makeString(field));
      return call.makeSequenceFromValues(
        'iterator',
        readRows(call).map((row) => call.makeSequenceFromValues('list', createStrings(row))),
      );
    }),
  'csv.DictReader': (call) =>
    evaluateDeferred(call.state, call.at, () => {
      const [names = [], ...rows] = readRows(call);
      // Fields past the last name go under the key None.
      if (rows.some((row) => row.length > names.length)) throw new UndecidableError();
      const createField = (text: string | undefined) =>
        text === undefined ? call.makeNone() : call.makeString(text);
      const records = rows
        .filter((row) => row.length > 0)
        .map((row) =>
          createDictFromPairs(
            call.state,
            names.map((name, index) => [name, createField(row[index])]),
            call.at,
          ),
        );
      return call.makeSequenceFromValues('iterator', records);
    }),
};

function readRows(call: Invocation): string[][] {
  const delimiterArgument = call.getOptionalString(-1, 'delimiter');
  const source = call.limitArguments(delimiterArgument === undefined ? 1 : 2).getArgument(0);
  const delimiter = delimiterArgument ?? ',';
  if (!/^[,;:|\t]$/.test(delimiter)) throw new UndecidableError();
  if (source.kind === 'native') return parseCsv(call, readFileObject(call, source), delimiter);
  return requireItemValues(call.getItems(0)).map((line) => {
    const [row = [], extraRow] = parseCsv(call, requireString(call.state, line), delimiter);
    if (extraRow) throw new UndecidableError();
    return row;
  });
}

/** Throws on an unclosed quote, or on text after a closing quote. */
function parseCsv(call: Invocation, text: string, delimiter: string): string[][] {
  const field = new RegExp(
    `(?:"([^"]*(?:""[^"]*)*)"|((?!")[^${delimiter}\\r\\n]*))([${delimiter}]|\\r\\n?|\\n|$)`,
    'y',
  );
  const rows: string[][] = [];
  let row: string[] = [];
  while (field.lastIndex < text.length || row.length > 0) {
    call.state.consumeSteps(1);
    const [match, quoted, bare = '', end] = field.exec(text) ?? [];
    if (match === undefined) throw new UndecidableError('The data cannot be parsed');
    const isBlankLine = row.length === 0 && match === end && end !== delimiter;
    if (!isBlankLine) row.push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === delimiter) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}
