import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { CASES, readCaseFiles } from '../../support/edited-project';
import { realProjects } from '../../support/real-projects';

export type FuzzProject = Record<string, string>;

const projects = [...readdirSync(CASES).map(readCaseFiles), ...realProjects.map(({ files }) => files)];

const TEMPLATES = {
  atom: `a b c f g C o agent 0 1 -1 2.5 999999 9**30 "" "a" "{0}{a}" "%s%d" "a.json" "😀" None True [] {} () ... b"x"
    os.environ os.getenv("X") os.getenv("X","1") agents.Builtins() agents.Subagent Path(__file__) str int list
    __name__ outside.x __proto__ constructor`.split(/\s+/),
  expression:
    `[E, E];[*E, E];(E, E);{E, E};{E: E};{**E, "model": E};E[E];E[E:E];E[::E];(E + E);(E * E);(E % E);(E | E)
    ;(E / E);(E ** E);(E - E);(E << E);(E and E);(E or E);(not E);(-E);(E == E);(E < E);(E in E);(E is E);(E if E else E)
    ;[E for a in E];{a: E for a, b in E if E};(E for b in E);(lambda a=E: E);(c := E);f"{(E)}{(E)!r:>{(E)}}";(E)(E);(E)()
    ;(E)(*E, **E);f(E);g(E, b=E);C(E);(E).N;(E).M();(E).M(E);(E).M(E, E);L(E);L(E, E);L(E, E, E);L(E, key=E);L()
    ;agents.Subagent(name=E, description="d", instructions="i", K=E);agents.Subagent(**E);agents.Agent(model=E, K=E)
    ;agents.tool(E);agents.Builtins(skills=E);agents.Harness(tools=E, sandbox=E);agents.connector(E, run_as=E)
    ;agents.PermissionPolicy(default="deny", rules=E);agents.LocalSkillBundle.from_directory(E)`.split(
      /\s*;/,
    ),
  statement:
    `a = E;b = E;c = E;o = C();a += E;b *= E;a |= E;a, *b = E;a[E] = E;(E).N = E;del a[E];del (E).N;E;a.append(a)
    ;return E;yield E;raise E;break;continue;global a, b;assert E;import main;from main import *;from . import a
    ;if E:B;if E:B\nelse:B;for a in E:B;for a, b in E:B\nelse:B;while E:B;try:B\nexcept E:B;try:B\nfinally:B;with E as a:B
    ;def f(a=E, *b, **c):B;@contextlib.contextmanager\ndef f(a=E):B;@D\ndef g(a, b=E):B;class C(E):B
    ;@dataclasses.dataclass\nclass C:\n a: list = E;class C(pydantic.BaseModel):\n a: "C" = E;class C(enum.Enum):\n a = E
    ;class C:\n def S(a, b=E):\n  return E;match E:\n case [a, *b] | {"a": a, **b}: E\n case C(a=1) | str(): E
    ;agent = agents.Agent(model="m", K=E, subagents=[E])`.split(/ *\n? *;/),
};
const IDENTIFIERS = {
  N: 'a name model subagents tools __dict__ __class__ __name__ __doc__ __wrapped__ __members__ parent value',
  M: `append extend insert pop remove clear sort copy update setdefault get items values join format split replace strip
    ljust zfill read_text model_copy model_dump model_validate_json readlines`,
  L: `len str repr int float round range list tuple set dict sorted zip enumerate map filter sum min next iter type vars
    getattr setattr isinstance issubclass divmod super open Path copy.copy copy.deepcopy json.dumps json.loads
    yaml.safe_load functools.partial functools.reduce functools.wraps dataclasses.replace dataclasses.asdict
    textwrap.indent itertools.product itertools.islice collections.defaultdict collections.namedtuple property outside.f`,
  K: `name model tools hooks mcps connectors skills subagents builtins harness environment completion temperature
    permission_policy subagent_policy output_type`,
  D: 'agents.tool property staticmethod functools.cache f C',
  S: '__init__ __iter__ __len__ __bool__ __add__ __call__ __getattr__ __getitem__ __str__ __contains__ __enter__',
};
const PRELUDE = `import os, copy, json, yaml, enum, functools, itertools, textwrap, collections, contextlib, dataclasses
import outside, pydantic
from pathlib import Path
from mistralai import agents
class C: pass
def f(*a, **b): return a
a, b, c, o, g = [1], {"a": 2}, "c", C(), f
`;

/**
 * Generates syntactically valid Python. Consumes `randomValues` in order, and emits only leaves once they are
 * exhausted.
 */
function generateSource(randomValues: number[], template: string): string {
  let nextIndex = 0;
  const pickRandom = (choices: string[]) => choices[(randomValues[nextIndex++] ?? 0) % choices.length];
  const expandTemplate = (text: string, depth: number): string =>
    text.replace(/\b[EBNMLKDS]\b/g, (placeholder) => {
      const isLeaf = nextIndex >= randomValues.length || depth > 4 || randomValues[nextIndex++] % 5 < depth;
      if (placeholder === 'E')
        return isLeaf
          ? pickRandom(TEMPLATES.atom)
          : expandTemplate(pickRandom(TEMPLATES.expression), depth + 1);
      if (placeholder !== 'B') return pickRandom(IDENTIFIERS[placeholder].split(/\s+/));
      const lines = [0, 1].map(() =>
        expandTemplate(isLeaf ? 'a = E' : pickRandom(TEMPLATES.statement), depth + 1),
      );
      return `\n${lines.join('\n')}`.replaceAll('\n', '\n    ');
    });
  return Array.from({ length: 8 }, () => expandTemplate(template || pickRandom(TEMPLATES.statement), 0)).join(
    '\n',
  );
}

const arbitraryNatural = fc.noBias(fc.nat());
const arbitraryRandomValues = fc.array(arbitraryNatural, { minLength: 300, maxLength: 300 });

export const generatedProject = arbitraryRandomValues.map((randomValues): FuzzProject => {
  const root = 'agent = agents.Agent(model=c, tools=b, subagents=a)';
  return { 'main.py': `${PRELUDE}${generateSource(randomValues, '')}\n${randomValues[0] % 2 ? root : ''}\n` };
});

const TOKEN = /"[^"\n]*"|\w+|\s+|./gsu;

/**
 * A real project in which a few tokens or lines are deleted, copied, or replaced by an arbitrary expression.
 */
export const mutatedProject = fc
  .tuple(
    fc.noBias(fc.constantFrom(...projects)),
    fc.array(fc.tuple(arbitraryNatural, arbitraryNatural, arbitraryNatural, arbitraryNatural), {
      maxLength: 3,
    }),
    arbitraryRandomValues,
  )
  .map(([project, mutations, randomValues]) => {
    const files = { ...project };
    const expressions = generateSource(randomValues, 'E').split('\n');
    for (const [fileSeed, operationSeed, targetSeed, sourceSeed] of mutations) {
      const name = Object.keys(files)[fileSeed % Object.keys(files).length];
      const parts = (operationSeed % 8 < 3 ? files[name].split(/^/m) : files[name].match(TOKEN)) ?? [''];
      const [targetIndex, sourcePart] = [targetSeed % parts.length, parts[sourceSeed % parts.length]];
      const valueIndex = parts.findIndex((_, index) => index > targetIndex && parts[index - 1] === '=');
      if (operationSeed % 8 > 5 && valueIndex > 0)
        parts[valueIndex] = expressions[sourceSeed % expressions.length];
      else parts[targetIndex] = ['', sourcePart, sourcePart + parts[targetIndex]][operationSeed % 3];
      files[name] = parts.join('');
    }
    return files;
  });
