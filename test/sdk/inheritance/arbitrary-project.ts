import fc from 'fast-check';

type Keywords = Record<string, string | string[] | undefined>;
interface Declaration {
  keywords: Keywords;
  children: Declaration[] | undefined;
}

const arbitraryOptional = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary);
const arbitraryChoice = (...sources: string[]) => fc.constantFrom(...sources);
const arbitrarySubset = (...sources: string[]) => arbitraryOptional(fc.shuffledSubarray(sources));

const model = arbitraryChoice('"large"', '"small"', '"nano"');
const effort = arbitraryOptional(arbitraryChoice('"none"', '"minimal"', '"high"', '"xhigh"', 'None'));
const temperature = arbitraryOptional(arbitraryChoice('0', '0.25', '1.5', 'None'));
const modelSettings = fc.oneof<fc.Arbitrary<Keywords>[]>(
  fc.constant({}),
  fc.record({ model: arbitraryOptional(model), reasoning_effort: effort }),
  fc.record({ model: arbitraryOptional(model), reasoning_effort: effort, temperature }),
  fc.record({
    model,
    provider: arbitraryChoice('"mistral"', '"openai"'),
    reasoning_effort: effort,
    temperature,
  }),
  fc.record({ model, provider: arbitraryChoice('"anthropic"', '"openai"'), reasoning_effort: effort }),
  fc.record({
    completion: arbitraryChoice(
      'OpenAICompletionConfig(model="large")',
      'OpenAICompletionConfig(model="large", temperature=0.5)',
      'MistralCompletionConfig(model="large", reasoning_effort="low")',
    ),
  }),
);
const capabilities = fc.record({
  max_iterations: arbitraryOptional(arbitraryChoice('3', '40', 'None')),
  tools: arbitrarySubset('plain', 'bare', 'renamed', 'wrapped'),
  hooks: arbitrarySubset('Audit()', 'Stamp(label="x")', 'shared_hook'),
  connectors: arbitrarySubset(
    'agents.connector("notion")',
    'agents.all_connectors()',
    'agents.connector("gmail")',
  ),
  mcps: arbitraryOptional(
    arbitraryChoice('{}', '{"docs": agents.RemoteMCP(url="https://docs.example/mcp")}'),
  ),
  skills: arbitrarySubset(
    ...['one', 'two'].map((name) => `agents.LocalSkillBundle.from_directory("skills/${name}")`),
  ),
  builtins: arbitraryOptional(
    arbitraryChoice('agents.Builtins()', 'agents.Builtins(skills=True)', 'agents.Builtins(subagents=True)'),
  ),
});
const leafBuiltins = fc.oneof<fc.Arbitrary<Keywords>[]>(
  fc.constant({}),
  fc.constant({}),
  fc.constant({ builtins: 'agents.Builtins(subagents=False)' }),
  fc.constant({ builtins: 'agents.Builtins(skills=False)', skills: undefined }),
  fc.constant({ builtins: 'agents.Builtins.none()', skills: undefined, connectors: [] }),
);
const access = arbitraryOptional(arbitraryChoice('"none"', '"files"', '"full"'));

function arbitraryDeclaration(levels: number): fc.Arbitrary<Declaration> {
  const children =
    levels > 0
      ? fc.option(fc.array(arbitraryDeclaration(levels - 1), { maxLength: 3 }), { nil: undefined })
      : fc.constant(undefined);
  return fc
    .tuple(modelSettings, capabilities, access, leafBuiltins, children)
    .map(([modelKeywords, capabilityKeywords, level, leaf, children]) => ({
      keywords: {
        ...modelKeywords,
        ...capabilityKeywords,
        sandbox_access: level,
        ...(children?.length ? {} : leaf),
      },
      children,
    }));
}

const IMPORTS = [
  'from mistralai import agents',
  'import mistralai.agents as agents',
  'from mistralai.agents import agents',
];
const PROVIDERS = 'mistralai.vibe.harness.runtime.completion.providers';
const TOOLBOX = `from mistralai import agents

def plain(term: str) -> str:
    """Plain."""
    return term

@agents.tool
def bare(term: str) -> str:
    """Bare."""
    return term

@agents.tool(name="other_name", description="Renamed.")
async def renamed(term: str) -> str:
    return term

def _inner(term: str) -> str:
    """Wrapped."""
    return term

wrapped = agents.tool(_inner, name="wrapped_" + "once")

class Audit(agents.Hook):
    async def pre_tool_call(self, ctx, payload): ...

class Stamp(agents.Hook):
    label: str
    async def post_llm_call(self, ctx, payload): ...

shared_hook = Audit()
`;

/** Generates Python for a tree. `randomNumbers` selects the syntax of each value, list and declaration. */
function generateFiles(root: Declaration, randomNumbers: Iterator<number>): Record<string, string> {
  const lines: string[] = [];
  const settings: string[] = [];
  let count = 0;
  const pickSyntax = <T>(...generators: (() => T)[]) =>
    generators[randomNumbers.next().value % generators.length]();
  const defineVariable = (statements: (name: string) => string, targetLines = lines) => {
    const name = `v${++count}`;
    targetLines.push(statements(name));
    return name;
  };

  const formatScalar = (source: string): string =>
    pickSyntax(
      () => source,
      () => source,
      () => defineVariable((variable) => `${variable} = ${source}`),
      () => `settings.${defineVariable((variable) => `${variable} = ${source}`, settings)}`,
      () => `${defineVariable((variable) => `${variable} = {"key": ${source}}`)}["key"]`,
      () => `${defineVariable((variable) => `def ${variable}(value=${source}):\n    return value`)}()`,
      () => `${defineVariable((variable) => `class ${variable}:\n    field = ${source}`)}.field`,
      () => `(${source} if 2 > 1 else "never")`,
      () => (source.startsWith('"') ? `f"{${source}[:2]}{${source}[2:]}"` : source),
      () => `(${source} if os.getenv("NOT_SET") is None else None)`,
      () => `(None if os.environ.get("NOT_SET") is None else ${source})`,
    );

  const formatList = (items: string[]): string => {
    const [head, tail] = [items.slice(0, 1), items.slice(1)];
    return pickSyntax(
      () => `[${items}]`,
      () => `[${head}] + [${tail}]`,
      () =>
        `[*${defineVariable((variable) => `${variable} = (${head.map((item) => `${item},`)})`)}, ${tail}]`,
      () => `[item for item in [${items}] if item is not None]`,
      () =>
        defineVariable(
          (variable) => `${variable} = []\nfor item in [${items}]:\n    ${variable}.append(item)`,
        ),
      () => defineVariable((variable) => `${variable} = [${head}]\n${variable} += [${tail}]`),
      () =>
        defineVariable(
          (variable) =>
            `${variable} = [${head}]\n${defineVariable((alias) => `def ${alias}(into, more):\n    into.extend(more)`)}(${variable}, [${tail}])`,
        ),
      () =>
        defineVariable(
          (variable) =>
            `${variable} = [${head}]\nif not os.getenv("NOT_SET"):\n    ${variable}.extend([${tail}])`,
        ),
      () => defineVariable((variable) => `${variable} = [${items}]\nrandom.Random(1).shuffle(${variable})`),
    );
  };

  const formatKeywords = (keywords: Keywords) =>
    Object.entries(keywords).flatMap(([key, value]) => {
      if (value === undefined) return [];
      const formattedValue = Array.isArray(value)
        ? formatList(value)
        : /^["\d]|^None/.test(value) && key !== 'name'
          ? formatScalar(value)
          : value;
      return [[key, formattedValue]];
    });
  const joinKeywords = (pairs: string[][]) => pairs.map(([key, value]) => `${key}=${value}, `).join('');

  const formatCall = (callee: string, pairs: string[][]): string => {
    const [first, rest] = [joinKeywords(pairs.slice(0, 4)), joinKeywords(pairs.slice(4))];
    return pickSyntax(
      () => `${callee}(${first}${rest})`,
      () => defineVariable((variable) => `${variable} = ${callee}(${first}${rest})`),
      () => `${callee}(${first}**${defineVariable((variable) => `${variable} = dict(${rest})`)})`,
      () =>
        `${defineVariable((variable) => `def ${variable}(**more):\n    return ${callee}(${first}**more)`)}(${rest})`,
      () =>
        `${defineVariable((variable) => `${variable} = functools.partial(${callee}, ${rest})`)}(${first})`,
      () => `${callee}(${first}**(dict(${rest}) if len(os.listdir(".")) else {}))`,
    );
  };

  const formatChildren = ({ children }: Declaration): string[] | undefined =>
    children?.map((child, index) => {
      const identity = { name: `"n${index}"`, description: '"d".upper()', instructions: 'str("i")' };
      const pairs = formatKeywords({ ...child.keywords, subagents: formatChildren(child) });
      return formatCall('agents.Subagent', [...Object.entries(identity), ...pairs]);
    });

  // The oracle cannot distinguish an empty list on a root from an omitted one.
  const nonEmptyKeywords = Object.entries({ ...root.keywords, subagents: formatChildren(root) }).filter(
    ([, value]) => value?.length && value !== '{}',
  );
  const { sandbox_access, tools, hooks, mcps, connectors, skills, ...otherKeywords } = Object.fromEntries(
    nonEmptyKeywords,
  ) as Keywords;
  const sandbox = `agents.BashkitSandbox(${sandbox_access ? `access=${sandbox_access}` : ''})`;
  const rootModel = ['model', otherKeywords.model ?? '"large"'] as string[];
  const pairs = [rootModel, ...formatKeywords({ ...otherKeywords, model: undefined })];
  const lists = { tools, hooks, mcps, connectors, skills };
  const agent = pickSyntax(
    () => formatCall('agents.Agent', [...pairs, ...formatKeywords({ ...lists, environment: sandbox })]),
    () => {
      const decorated = (tools as string[] | undefined)?.filter((tool) => tool !== 'plain');
      const harness = formatKeywords({ ...lists, tools: decorated?.length ? decorated : undefined, sandbox });
      return formatCall('agents.Agent', [...pairs, ['harness', formatCall('agents.Harness', harness)]]);
    },
  );
  const team = [
    'import functools, os, random\nimport settings\nfrom toolbox import *',
    IMPORTS[randomNumbers.next().value % IMPORTS.length],
    `from ${PROVIDERS}.openai import OpenAICompletionConfig\nfrom ${PROVIDERS}.mistral import MistralCompletionConfig`,
    ...lines,
    `agent = ${agent}\n`,
  ].join('\n');
  const formatSkill = (name: string) => `---\nname: ${name}\ndescription: A skill.\n---\n\nUse it.\n`;
  return {
    ...pickSyntax<Record<string, string>>(
      () => ({ 'main.py': team }),
      () => ({ 'main.py': 'from team import agent\n', 'team.py': team }),
    ),
    'settings.py': settings.join('\n'),
    'toolbox.py': TOOLBOX,
    'skills/one/SKILL.md': formatSkill('first'),
    'skills/two/SKILL.md': formatSkill('second'),
  };
}

/**
 * Generates the files of a project that declares its tree in mixed syntactic forms. The SDK accepts most of
 * them.
 */
export const arbitraryProject = fc
  .tuple(
    arbitraryDeclaration(3).filter((root) => Boolean(root.children?.length)),
    fc.infiniteStream(fc.noBias(fc.nat())),
  )
  .map(([root, randomNumbers]) => generateFiles(root, randomNumbers));
