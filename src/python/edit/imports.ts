import { getBasename } from '../files';
import type { OffsetSpan } from '../span';
import { isLibraryModule } from '../standard-names';
import type { Import, ImportFrom, Module } from '../syntax/ast';
import { findLeadingCommentsStart } from './comments';
import type { EditBuilder } from './edit-builder';
import { EditRejectedError } from './edit-rejected-error';
import { generateUniqueName, isIdentifier } from './identifiers';
import {
  getImportPath,
  hasImportChain,
  type ImportRecord,
  isProjectModule,
  listImports,
} from './import-index';
import { getLineEnd } from './lines';
import { resolveBinding } from './names';
import { insertItem } from './sequence';
import { createInsertion, type TextEdit } from './text-edit';

/** A module key, with an optional member of that module. */
export interface ImportTarget {
  module: string;
  member?: string;
}

/** Lists the imports that are in scope at `location` in the original text. */
export function listVisibleImports(builder: EditBuilder, location: OffsetSpan): ImportRecord[] {
  const module = builder.getModule(location.file);
  return listImports(builder.sources, module).filter(({ local, statement }) => {
    const binding = resolveBinding(module, local.replace(/\..*/, ''), builder.mapOffset(location));
    return binding?.node === statement || (binding?.node.kind === 'import' && local.includes('.'));
  });
}

/** Returns the expression that references `target` through one of `imports`, if any. */
export function findImportedReference(
  imports: readonly ImportRecord[],
  target: ImportTarget,
): string | undefined {
  const getQualifiedName = ({ module, member }: ImportTarget) => (member ? `${module}.${member}` : module);
  const directImport = imports.find((imported) => getQualifiedName(imported) === getQualifiedName(target));
  if (directImport) return directImport.local;
  const moduleImport =
    target.member && imports.find((imported) => getQualifiedName(imported) === target.module);
  return moduleImport ? `${moduleImport.local}.${target.member}` : undefined;
}

/**
 * Returns an expression that references `target` at `location`. Adds an import in the file's style if needed.
 */
export function ensureReference(
  builder: EditBuilder,
  location: OffsetSpan,
  target: ImportTarget,
  alias?: string,
): string {
  builder.referenceSites.push(location);
  if (target.module === location.file && target.member) return target.member;
  const imports = listVisibleImports(builder, location);
  const existing = findImportedReference(imports, target);
  if (existing) return existing;
  if (hasImportChain(builder.sources, target.module, location.file)) {
    const [importerName, importedName] = [getBasename(location.file), getBasename(target.module)];
    const memberName = target.member ?? 'it';
    throw new EditRejectedError(
      `${importerName} cannot import ${memberName} from ${importedName}, since ${importedName} imports ${importerName}.`,
      location,
    );
  }

  const module = builder.getModule(location.file);
  const relative = imports.some(({ statement }) => statement.kind === 'from' && statement.level > 0);
  const path = getImportPath(builder.sources, location.file, target.module, relative);
  if (!path.split('.').filter(Boolean).every(isIdentifier)) {
    throw new EditRejectedError(
      `Python cannot import ${getBasename(target.module)}: ${path} is not a module's name.`,
      location,
    );
  }
  const [, dots = '', parent = '', last = ''] = /^(\.*)(?:(.*)\.)?(.*)$/.exec(path) ?? [];
  const [from, name] = target.member ? [path, target.member] : [dots + parent, last];
  const local = generateUniqueName(module, alias ?? name, builder.mapOffset(location));
  const clause = local === name ? name : `${name} as ${local}`;

  const sibling = imports.find(
    (other) => other.member && target.member && other.module === target.module,
  )?.statement;
  if (sibling?.kind === 'from' && sibling.names[0]?.name !== '*') {
    const index = sibling.names.findLastIndex((other) => other.name < name) + 1;
    builder.applyEdits(location.file, insertItem(module, sibling, index, { code: clause }));
  } else
    addImport(
      builder,
      location.file,
      from ? `from ${from} import ${clause}` : `import ${clause}`,
      target.module,
    );
  return local;
}

/** Inserts the import statement `code`, for module `key`, into the file's leading imports. */
export function addImport(builder: EditBuilder, file: string, code: string, key: string): void {
  const module = builder.getModule(file);
  const keys = new Map(
    listImports(builder.sources, module).map((record) => [record.statement, record.module]),
  );
  const statements = module.body.slice(module.body[0]?.kind === 'expression' ? 1 : 0);
  const end = statements.findIndex(({ kind }) => kind !== 'import' && kind !== 'from');
  const header = statements.slice(0, end < 0 ? undefined : end) as (Import | ImportFrom)[];
  const ranked = header.map((statement) => ({
    statement,
    rank: getImportSortKey(module.text.slice(statement.start, statement.end), keys.get(statement) ?? ''),
  }));
  const sortKey = getImportSortKey(code, key);
  const getSeparator = (other: string | undefined) => (other?.[0] === sortKey[0] ? '\n' : '\n\n');
  const group = ranked.filter((other) => other.rank[0] === sortKey[0]);
  const previous = (group.length > 0 ? group : ranked).findLast((other) => other.rank <= sortKey);
  const next = group[0] ?? ranked[0];
  const edit = previous
    ? createInsertion(getLineEnd(module.text, previous.statement.end), getSeparator(previous.rank) + code)
    : insertAboveComments(
        module,
        (next?.statement ?? statements[0])?.start ?? module.text.length,
        code + getSeparator(next?.rank),
      );
  builder.applyEdits(file, [edit]);
}

const insertAboveComments = ({ text }: Module, offset: number, code: string): TextEdit =>
  createInsertion(findLeadingCommentsStart(text, offset, 0), code);

/** Sorts imports as isort does. The first character is the group. */
function getImportSortKey(code: string, key: string): string {
  const groups = [
    key === '__future__',
    isLibraryModule(key),
    !isProjectModule(key),
    !code.startsWith('from .'),
    true,
  ];
  return `${groups.indexOf(true)}${code.startsWith('from') ? 1 : 0}${code}`;
}
