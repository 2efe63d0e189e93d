/** Finds a class or a function in installed source, through imports, aliases and base classes. */
import { join, posix } from 'node:path';
import { readFromDisk } from '../project/project-files';
import type { ClassDefinition, Expression, Module, Parameter, Statement } from '../python/syntax/ast';
import type { PythonParser } from '../python/syntax/parser';

/** Undefined when the callable may accept keywords that its source does not name. */
type Keywords = string[] | undefined;

/** Terminates cycles of imports or base classes. Real chains are far shorter. */
const MAX_STEPS = 200;
/** A Pydantic model that takes keywords other than the names of its fields. */
const EXTRA_KEYWORDS_PATTERN = /\bextra\s*=\s*["']allow|\b(validation_)?alias\s*=/;

/**
 * The union of the keywords of all definitions of `name` in `files`, which are relative to `sitePackages`.
 */
export function findAcceptedKeywords(
  name: string,
  files: readonly string[],
  sitePackages: string,
  parser: PythonParser,
): Set<string> | undefined {
  const source = new InstalledSource(sitePackages, parser);
  const definitionPattern = new RegExp(`^((class|def) ${name}\\b|${name} *=)|\\bas ${name}\\b`, 'm');
  const keywordLists = files
    .filter((file) => definitionPattern.test(source.readText(file) ?? '') && source.findBinding(file, name))
    .map((file) => source.resolveKeywords(file, name));
  return keywordLists.length > 0 && keywordLists.every((candidate) => candidate !== undefined)
    ? new Set(keywordLists.flat())
    : undefined;
}

class InstalledSource {
  private readonly modules = new Map<string, Module>();
  private stepCount = 0;

  constructor(
    private readonly packages: string,
    private readonly parser: PythonParser,
  ) {}

  readText(file: string): string | undefined {
    try {
      return readFromDisk(join(this.packages, file));
    } catch {
      // A file that cannot be read proves nothing about a keyword.
      return undefined;
    }
  }

  findBinding(file: string, name: string): Statement | undefined {
    return this.parseFile(file).body.findLast((statement) => isBindingFor(statement, name));
  }

  /** The keywords of `name` in the module `file`, or of its attribute at `attributePath`. */
  resolveKeywords(file: string, name: string, attributePath: string[] = []): Keywords {
    if (this.stepCount++ > MAX_STEPS) return undefined;
    const binding = this.findBinding(file, name);
    if (binding?.kind === 'from') {
      const imported =
        binding.names.find((candidate) => (candidate.alias ?? candidate.name) === name)?.name ?? name;
      if (binding.module === 'pydantic' && imported === 'BaseModel') return [];
      const start = binding.level > 0 ? posix.join(file, '../'.repeat(binding.level)) : '';
      // In `package.module.Class`, all but the last name are modules.
      const path = [...binding.module.split('.'), imported, ...attributePath];
      const source = this.findModuleFile(posix.join(start, ...path.slice(0, -1)));
      return source === undefined ? undefined : this.resolveKeywords(source, path.at(-1) ?? name);
    }
    if (attributePath.length > 0) return undefined;
    if (!binding) {
      const submodule = this.listSubmodules(file).find((candidate) => this.findBinding(candidate, name));
      return submodule === undefined ? undefined : this.resolveKeywords(submodule, name);
    }
    if (binding.kind === 'assignment')
      return binding.value && this.resolveExpressionKeywords(file, binding.value);
    if (binding.kind === 'def') return getKeywordNames(binding.parameters);
    return binding.kind === 'class'
      ? this.resolveClassKeywords(file, binding, this.parseFile(file).text)
      : undefined;
  }

  private findModuleFile(module: string): string | undefined {
    return [`${module}/__init__.py`, `${module}.py`].find(
      (candidate) => this.readText(candidate) !== undefined,
    );
  }

  /** The modules of `from . import a, b`, whose names a package may re-export through `__getattr__`. */
  private listSubmodules(file: string): string[] {
    return this.parseFile(file)
      .body.flatMap((candidate) =>
        candidate.kind === 'from' && candidate.level === 1 && !candidate.module ? candidate.names : [],
      )
      .flatMap(({ name }) => this.findModuleFile(posix.join(file, '..', name)) ?? []);
  }

  private resolveExpressionKeywords(file: string, node: Expression, attributePath: string[] = []): Keywords {
    if (node.kind === 'attribute')
      return this.resolveExpressionKeywords(file, node.object, [node.name, ...attributePath]);
    return node.kind === 'name' ? this.resolveKeywords(file, node.id, attributePath) : undefined;
  }

  private resolveClassKeywords(
    file: string,
    { body, bases, start, end }: ClassDefinition,
    text: string,
  ): Keywords {
    const init = body.findLast((member) => isBindingFor(member, '__init__'));
    if (init?.kind === 'def') return getKeywordNames(init.parameters.slice(1));
    if (EXTRA_KEYWORDS_PATTERN.test(text.slice(start, end))) return undefined;
    const inherited = bases.map(({ value }) => this.resolveExpressionKeywords(file, value));
    if (!inherited.every((candidate) => candidate !== undefined)) return undefined;
    const fields = body.flatMap((member) =>
      member.kind === 'assignment' && member.annotation && member.targets[0]?.kind === 'name'
        ? [member.targets[0].id]
        : [],
    );
    return [...inherited.flat(), ...fields];
  }

  private parseFile(file: string): Module {
    const path = join(this.packages, file);
    const module = this.modules.get(file) ?? this.parser.parse(path, this.readText(file) ?? '');
    this.modules.set(file, module);
    this.parser.evictFile(path);
    return module;
  }
}

function isBindingFor(statement: Statement, name: string): boolean {
  switch (statement.kind) {
    case 'class':
    case 'def':
      return statement.name.id === name;
    case 'from':
      return statement.names.some((candidate) => (candidate.alias ?? candidate.name) === name);
    case 'assignment':
      return statement.targets.some((target) => target.kind === 'name' && target.id === name);
    default:
      return false;
  }
}

function getKeywordNames(parameters: readonly Parameter[]): Keywords {
  if (parameters.some(({ mode }) => mode === '**')) return undefined;
  return parameters.filter(({ mode }) => mode === 'either' || mode === 'keyword').map(({ name }) => name);
}
