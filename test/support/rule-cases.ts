/**
 * Small trees, each with its errors and warnings marked by `# expect: ID` on their line, and its hints by
 * `# hint: ID` where the case is about one. test/sdk checks that the real SDK rejects exactly the errors.
 */
const SOURCE_HEADER = `import os
from mistralai import agents
from mistralai.vibe.harness.runtime.completion.providers.anthropic import AnthropicCompletionConfig
from mistralai.vibe.harness.runtime.completion.providers.openai import OpenAICompletionConfig
from pydantic import BaseModel
A, S, B = agents.Agent, agents.Subagent, agents.Builtins
TEXT = {"description": "Helps.", "instructions": "Help."}
SKILL = agents.LocalSkillBundle.from_directory("skills/knots")
class Audit(agents.Hook):
    async def pre_tool_call(self, *args): ...
class Timer(agents.Hook):
    async def pre_tool_call(self, *args): ...
def look(word: str) -> str:
    """Look a word up."""
    return word
`;

export function createRuleProject(body: string) {
  return {
    'main.py': `${SOURCE_HEADER}${body}\n`,
    'skills/knots/SKILL.md': '---\nname: knots\ndescription: Ties knots.\n---\nTie a bowline.\n',
  };
}

const buildRoot = (keywords: string) => `agent = A(\n  model="m",\n  ${keywords}\n)`;
const buildChild = (keywords: string, onRoot = '') =>
  `kid = S(\n  name="kid", **TEXT,\n  ${keywords}\n)\n${buildRoot(`subagents=[kid], ${onRoot}`)}`;
const buildPolicy = (settings: string, mark = '') =>
  buildChild('', `\n  permission_policy=agents.PermissionPolicy(${settings}),${mark}`);
const DENIED = '  # expect: spawn-always-denied';
const SANDBOX = 'environment=agents.BashkitSandbox(),';
const UNKNOWN_VALUE = 'os.environ.get("UNSET")';

/** A root with the pre-release's own keyword. */
const buildPreReleaseRoot = (keywords: string, harness = '') =>
  buildRoot(`harness=agents.Harness(${harness}),\n  ${keywords}`);
const PRE_RELEASE = 'harness=agents.Harness()';
const NON_STRING_ENUM = 'import enum\nclass Size(enum.Enum):\n    SMALL = "small"\n';
const ARGS = 'class Args(BaseModel):\n    word: str\n';
const URL = 'url="http://127.0.0.1:9/mcp"';
const markExpectedRule = (rule: string, keywords: string) => `${keywords},  # expect: ${rule}\n`;
const buildInvalidChild = (rule: string, keywords: string) => buildChild(markExpectedRule(rule, keywords));
const buildInvalidRoot = (rule: string, keywords: string) => buildRoot(markExpectedRule(rule, keywords));
const buildInvalidPolicy = (rule: string, settings: string) => buildPolicy(settings, `  # expect: ${rule}`);
const buildInvalidRule = (rule: string, item: string) =>
  buildInvalidPolicy(rule, `default="allow", rules=[${item}]`);

const constructorCases: Record<string, string> = {
  'an identity that does not exist': buildInvalidChild(
    'invalid-value',
    'connectors=[agents.connector("g", run_as="user")]',
  ),
  'a typo in an identity': buildInvalidChild(
    'invalid-value',
    'connectors=[agents.connector("g", run_as="deploymnt")]',
  ),
  'an identity of None': buildChild('connectors=[agents.connector(name="g", run_as=None)]'),
  'an identity from the environment': buildChild(
    `connectors=[agents.connector("g", run_as=${UNKNOWN_VALUE})]`,
  ),
  'a typo in a connector': buildInvalidChild(
    'unknown-keyword',
    'connectors=[agents.connector("g", runas="auto")]',
  ),
  'two names for a connector': buildInvalidChild(
    'unknown-keyword',
    'connectors=[agents.connector("g", "h")]',
  ),
  'a connector with no name': buildInvalidChild('missing-required-field', 'connectors=[agents.connector()]'),
  'max_connectors of zero': buildInvalidChild(
    'invalid-value',
    'connectors=[agents.all_connectors(max_connectors=0)]',
  ),
  'an invalid call that is never executed': `if ${UNKNOWN_VALUE}:\n    spare = agents.connector("g", runas="auto")\n${buildChild('')}`,
  'a typo in a tool': `@agents.tool(descripton="Echo.")  # expect: unknown-keyword\ndef echo(word: str) -> str:\n    "Echo."\n${buildChild('tools=[echo]')}`,
  'a name in place of the function': `@agents.tool("echo")  # expect: wrong-type\ndef echo(word: str) -> str:\n    "Echo."\n${buildChild('tools=[echo]')}`,
  'a typo in model_access': buildInvalidChild(
    'invalid-value',
    'tools=[agents.tool(look, model_access="drect")]',
  ),
  'a tool that is called': `echo = agents.tool(look)\n${buildInvalidChild('wrong-type', 'tools=[echo()]')}`,
  'a named tool that is called': `echo = agents.tool(name="echo")(look)\n${buildInvalidChild('wrong-type', 'tools=[echo()]')}`,
  'a parameter with an underscore': `def echo(_word: str):  # expect: invalid-tool\n    "Echo."\n${buildChild('tools=[echo]')}`,
  'a schema without args': `${ARGS}@agents.tool(input_schema=Args)\ndef echo(params: Args):  # expect: invalid-tool\n    "Echo."\n${buildPreReleaseRoot('', 'tools=[echo]')}`,
  'a schema with args': `${ARGS}@agents.tool(input_schema=Args)\ndef echo(args: Args):\n    "Echo."\n${buildPreReleaseRoot('', 'tools=[echo]')}`,
  'a typo in a sandbox': buildInvalidRoot(
    'unknown-keyword',
    'environment=agents.BashkitSandbox(acess="files")',
  ),
  'a positional access level': buildInvalidRoot(
    'unknown-keyword',
    'environment=agents.BashkitSandbox("files")',
  ),
  'a keyword that the pre-release lacks': buildInvalidRoot(
    'unknown-keyword',
    'harness=agents.Harness(sandbox=agents.NoSandbox(access="files"))',
  ),
  'access inside NoSandbox': buildChild(
    markExpectedRule('sandbox-access-without-sandbox', 'sandbox_access="files"'),
    'harness=agents.Harness(sandbox=agents.NoSandbox())',
  ),
  'a typo in a completion config': buildInvalidChild(
    'unknown-keyword',
    'completion=OpenAICompletionConfig(temprature=1)',
  ),
  'an MCP source with no url': buildInvalidChild('missing-required-field', 'mcps={"d": agents.RemoteMCP()}'),
  'a typo for url is reported once': buildInvalidChild(
    'unknown-keyword',
    'mcps={"d": agents.RemoteMCP(uri="http://127.0.0.1:9")}',
  ),
  'a string as disabled_tools': buildInvalidChild(
    'wrong-type',
    `mcps={"d": agents.RemoteMCP(${URL}, disabled_tools="a")}`,
  ),
  'an MCP source in camel case': buildChild(
    `mcps={"d": agents.RemoteMCP(${URL}, disabledTools=["a"], tool_timeout_seconds="5")}`,
    PRE_RELEASE,
  ),
  'a skill by its name': buildPreReleaseRoot(
    '',
    `sandbox=agents.BashkitSandbox(), ${markExpectedRule('invalid-value', 'skills=[agents.RegistrySkill(id="knots")]')}`,
  ),
  'a tool with no function': buildInvalidChild('wrong-type', 'tools=[agents.tool(name="echo")]'),
  'the decorator as a tool': buildInvalidChild('wrong-type', 'tools=[agents.tool]'),
  'a class where a list belongs': buildInvalidChild('wrong-type', 'hooks=Audit'),
  'an object among the subagents': `class Spec: ...\n${buildInvalidChild('wrong-type', 'subagents=[Spec()]')}`,
  'an iterable object': `class Team:\n    def __iter__(self): return iter([])\n${buildChild('connectors=None, mcps={}', 'guardrails=Team()')}`,
  'a format that is no Pydantic class': `class Answer: ...\n${buildPreReleaseRoot(markExpectedRule('wrong-type', 'response_format=Answer'))}`,
  'a list as the format': `${ARGS}${buildPreReleaseRoot(markExpectedRule('wrong-type', 'response_format=list[Args]'))}`,
  'a format that inherits from a Pydantic class': `${ARGS}class More(Args): ...\n${buildPreReleaseRoot('response_format=More')}`,
  'an enum member as the temperature': `import enum\nclass Heat(enum.Enum):\n    LOW = 0.1\n${buildInvalidRoot('wrong-type', 'temperature=Heat.LOW')}`,
  'an enum member as the access': `import enum\nclass Level(enum.Enum):\n    FILES = "files"\n${buildInvalidRoot('wrong-type', 'environment=agents.BashkitSandbox(access=Level.FILES)')}`,
  'a boolean as the network': buildInvalidRoot(
    'wrong-type',
    'environment=agents.BashkitSandbox(network=True)',
  ),
  'None to exclude': buildInvalidChild('wrong-type', 'connectors=[agents.all_connectors(exclude=None)]'),
  'a string as a boolean': buildChild('connectors=[agents.connector("g", auto_auth="no")]'),
  'a fractional max_tokens': buildInvalidChild(
    'invalid-value',
    'completion=AnthropicCompletionConfig(max_tokens=0.5)',
  ),
  'False as a limit': buildInvalidChild('max-iterations-not-positive', 'max_iterations=False'),
  'falsy harness arguments': buildPreReleaseRoot('', 'tools=False and [look], sandbox=0, mcps=[]'),
  "text as the root's timeout": buildRoot('first_output_timeout_seconds="30"'),
  'a parameter that is not data': `class Db: ...\ndef echo(db: Db):  # expect: invalid-tool\n    "Echo."\n${buildChild('tools=[echo]')}`,
  'a schema and one more parameter': `${ARGS}@agents.tool(input_schema=Args)\ndef echo(args: Args, limit: int = 3):  # expect: invalid-tool\n    "Echo."\n${buildPreReleaseRoot('', 'tools=[echo]')}`,
  "a later release's effort": buildPreReleaseRoot(
    markExpectedRule('invalid-value', 'reasoning_effort="max"'),
  ),
  'a typo in a network': buildInvalidRoot(
    'unknown-keyword',
    'harness=agents.Harness(sandbox=agents.BashkitSandbox(network=agents.BashkitNetwork(alow=[])))',
  ),
  "text as the root's threshold": buildPreReleaseRoot('auto_compact_threshold="60000"'),
  'a typo in a default': buildInvalidPolicy('invalid-value', 'default="alow"'),
  'a permission pattern that matches no tool of a tree with hooks': buildChild(
    'tools=[look]',
    `hooks=[Audit()],\n  ${markExpectedRule('permission-matches-no-tool', 'permission_policy=agents.PermissionPolicy(default="allow", rules=[agents.PermissionRule(tools=["client.lok"], decision="ask")])')}`,
  ),
  'a policy with no default': buildInvalidPolicy('missing-required-field', ''),
  'a typo in a policy given as a dict': buildInvalidRoot(
    'invalid-value',
    'permission_policy={"default": "alow"}',
  ),
  'a name in place of a rule': buildInvalidRule('wrong-type', '"look"'),
  'one pattern in place of a list': buildInvalidRule(
    'wrong-type',
    'agents.PermissionRule(tools="look", decision="ask")',
  ),
  'a function in place of a pattern': buildInvalidRule(
    'wrong-type',
    'agents.PermissionRule(tools=[look], decision="ask")',
  ),
  'a typo in a rule given as a dict': buildInvalidRule(
    'unknown-keyword',
    '{"tool": ["client.look"], "decision": "ask"}',
  ),
  'a built-in of None': buildInvalidChild('wrong-type', 'builtins=B(skills=None)'),
  'background processes of None': buildChild('builtins=B(background_processes=None)'),
  'a depth limit of None': buildInvalidRoot(
    'wrong-type',
    'subagent_policy=agents.SubagentPolicy(max_depth=None)',
  ),
  'a depth limit with no keyword': buildInvalidRoot(
    'unknown-keyword',
    'subagent_policy=agents.SubagentPolicy(3)',
  ),
  'a root with a name and no keyword': 'agent = A("desk", model="m")  # expect: unknown-keyword',
  'subagents of None on the root': buildPreReleaseRoot(markExpectedRule('wrong-type', 'subagents=None')),
  'the return value of append as subagents': buildPreReleaseRoot(
    markExpectedRule('wrong-type', 'subagents=[].append(S(name="kid", **TEXT))'),
  ),
  'a non-string enum member as a model':
    NON_STRING_ENUM + buildInvalidChild('wrong-type', 'model=Size.SMALL'),
  'a non-string enum member on the root': `${NON_STRING_ENUM}agent = A(model=Size.SMALL)`,
  'a string enum member as a model':
    NON_STRING_ENUM.replace('(enum', '(str, enum') + buildChild('model=Size.SMALL'),
  'a number enum member as the description': `import enum\nclass Tier(enum.IntEnum):\n    ONE = 1\n${buildRoot('description=Tier.ONE')}`,
  'a path as a reasoning effort': `from pathlib import Path\n${buildChild('reasoning_effort=Path("high")')}`,
  'an object as instructions': `class Prompt: ...\n${buildInvalidRoot('wrong-type', 'instructions=Prompt()')}`,
  'a tuple as the description of a tool': buildInvalidChild(
    'wrong-type',
    'tools=[agents.tool(look, description=("Look.",))]',
  ),
  'an empty description of a tool': buildChild('tools=[agents.tool(look, description="")]'),
  'a dict as a schema': buildPreReleaseRoot(
    '',
    markExpectedRule('wrong-type', 'tools=[agents.tool(look, input_schema={"type": "object"})]'),
  ),
  'a dict as a response format': buildInvalidRoot('wrong-type', 'response_format={"type": "json_object"}'),
  'a class as a response format': ARGS + buildRoot('response_format=Args'),
  "a dict as a subagent's completion": buildChild(
    markExpectedRule('wrong-type', 'completion={"model": "x"}'),
    'harness=agents.Harness()',
  ),
  "a dict as a subagent's MCP source": buildChild(
    markExpectedRule('wrong-type', 'mcps={"d": {"url": "http://127.0.0.1:9"}}'),
    'harness=agents.Harness()',
  ),
  'tools beside a harness': buildPreReleaseRoot(
    markExpectedRule('unknown-keyword', 'tools=[agents.tool(look)]'),
  ),
  'an undecorated function in a harness': buildPreReleaseRoot(
    '',
    markExpectedRule('wrong-type', 'tools=[look]'),
  ),
};

export const ruleCases: Record<string, string> = {
  ...constructorCases,
  'a root with no model': 'agent = A(instructions="Help.")  # expect: missing-required-field',
  'positional arguments': `kid = S("kid", "Helps.", "Help.")  # expect: missing-required-field\n${buildRoot('subagents=[kid]')}`,
  'a typo for a required keyword is reported once': `kid = S(name="kid", description="Helps.",\n  instruction="Help.")  # expect: unknown-keyword\n${buildRoot('subagents=[kid]')}`,
  'a typo inside Builtins': buildChild('builtins=B(subagent=False),  # expect: unknown-keyword'),
  'a typo in an unpacked dict': `COMMON = {"modle": "x"}  # expect: unknown-keyword\n${buildChild('**COMMON')}`,
  'a keyword before the dict that repeats it': `C = {"model": "x"}\n${buildChild('model="y",  # expect: repeated-keyword\n  **C')}`,
  'a keyword after the dict that repeats it': `C = {"model": "x"}\n${buildChild('**C,\n  model="y",  # expect: repeated-keyword')}`,
  'a keyword that a dict may repeat': `C = {}\nif ${UNKNOWN_VALUE}:\n    C["model"] = "x"\n${buildChild('**C, model="y"')}`,
  'a subagent changed afterwards': `${buildChild('')}\nkid.model = "x"  # expect: assigned-to-subagent`,
  'a root changed afterwards': `${buildChild('')}\nagent.max_iterations = 3`,
  'built-ins changed afterwards': `OFF = B()\nOFF.skills = False  # expect: assigned-to-frozen\n${buildChild('builtins=OFF')}`,
  'a policy changed afterwards': `${buildRoot('subagent_policy=agents.SubagentPolicy()')}\nagent.subagent_policy.max_depth = 3  # expect: assigned-to-frozen`,
  'a typo in a name': `SMALL_MODEL = "x"\n${buildChild('model=SMAL_MODEL,  # expect: undefined-name')}`,
  'a subagent that is defined further down': `${buildRoot('subagents=[kid],  # expect: undefined-name')}\nkid = S(name="kid", **TEXT)`,
  'an undefined name in a helper': `def prompt():\n    return f"Be {TONE}."  # expect: undefined-name\n${buildRoot('instructions=prompt()')}`,
  'an undefined tool inside a harness': buildRoot(
    'harness=agents.Harness(tools=[missing]),  # expect: undefined-name',
  ),
  'a name that is set through globals()': `globals()["MODEL"] = "x"\n${buildChild('model=MODEL')}`,
  'a name that is set by a library callback': `import signal\ndef choose():\n    global MODEL\n    MODEL = "x"\n    return True\nnext(__import__("itertools").takewhile(lambda _: choose(), [1]))\n${buildChild('model=MODEL')}`,
  'an undefined name inside a try block': `try:\n    MODEL\nexcept NameError:\n    MODEL = "x"\n${buildChild('model=MODEL')}`,
  'a name that is defined after the builder that uses it': `def build():\n    return A(model=LATE)\nif __name__ == "__main__":\n    LATE = "m"\n    agent = build()`,
  'a typo for a class of the SDK': buildRoot(
    'subagents=[agents.SubAgent(name="kid", **TEXT)],  # expect: undefined-name',
  ),
  'a tool with no docstring': `def bare(word: str) -> str:  # expect: invalid-tool\n    return word\n${buildChild('tools=[bare]')}`,
  'a description in place of a docstring': `@agents.tool(description="Echo.")\ndef bare(word: str) -> str: ...\n${buildChild('tools=[bare]')}`,
  'a tool defined inside a function': `def make():\n    @agents.tool\n    def inner() -> str:  # expect: invalid-tool\n        "Inner."\n    return inner\n${buildChild('tools=[make()]')}`,
  'a method for a tool': `class Desk:\n    def ask(self) -> str:  # expect: invalid-tool\n        "Ask."\n${buildChild('tools=[Desk().ask]')}`,
  'a parameter with no type': `def loose(word):  # expect: invalid-tool\n    "Loose."\n${buildChild('tools=[loose]')}`,
  'a tool that takes any keyword': `def loose(**more: str):  # expect: invalid-tool\n    "Loose."\n${buildChild('tools=[loose]')}`,
  'a tool behind a wrapper that keeps its name': `import functools\ndef logged(f):\n    @functools.wraps(f)\n    def wrapper(*args, **kwargs):\n        return f(*args, **kwargs)\n    return wrapper\n${buildChild('tools=[logged(look)]')}`,
  'one hook without its list': buildChild('hooks=Audit(),  # expect: wrong-type'),
  "one hook without the root's list": buildRoot('hooks=Audit(),  # expect: wrong-type'),
  'a hook among the tools': buildChild('tools=[Audit()],  # expect: wrong-type'),
  'one skill without its list': buildRoot(`${SANDBOX} skills=SKILL,  # expect: wrong-type`),
  'one MCP source without its dict': buildChild(
    'mcps=agents.RemoteMCP(url="http://localhost"),  # expect: wrong-type',
  ),
  'an SDK factory that is not called': buildChild('builtins=B.none,  # expect: wrong-type'),
  'one setting in place of another': buildChild('builtins=agents.SubagentPolicy(),  # expect: wrong-type'),
  'a mode for a policy': buildRoot('permission_policy="ask",  # expect: wrong-type'),
  'a list as a boolean': buildChild('builtins=B(skills=[SKILL]),  # expect: wrong-type'),
  'a key that the dict lacks': `M = {"small": "x"}\n${buildChild('model=M["smal"],  # expect: import-fails')}`,
  'a text past the limit': buildRoot('instructions="a" * 16_000_001,  # expect: past-limit'),
  'one tool without its list': buildChild('tools=agents.tool(look),  # expect: wrong-type'),
  'a tool by its name': buildChild('tools=["look"],  # expect: wrong-type'),
  'a list of tools in a list': buildRoot('tools=[[look]],  # expect: wrong-type'),
  'a hook class that is not instantiated': buildChild('hooks=[Audit],  # expect: wrong-type'),
  'a connector by its name': buildChild('connectors=["github"],  # expect: wrong-type'),
  'every connector without its list': buildRoot('connectors=agents.all_connectors(),  # expect: wrong-type'),
  'a URL for an MCP source': buildChild('mcps={"docs": "http://localhost"},  # expect: wrong-type'),
  'an Agent for a subagent': buildRoot('subagents=[A(model="m")],  # expect: wrong-type'),
  'a stray comma after a subagent': `kid = S(name="kid", **TEXT),\n${buildRoot('subagents=[kid],  # expect: wrong-type')}`,
  'a stray comma between strings': buildRoot('instructions=("One. ", "Two."),  # expect: wrong-type'),
  'a factory that is not called': `def kid(): ...\n${buildRoot('subagents=[kid],  # expect: wrong-type')}`,
  'a factory that returns nothing': `def kid(): ...\n${buildRoot('subagents=[kid()],  # expect: wrong-type')}`,
  'a sandbox class that is not instantiated': buildRoot(
    'environment=agents.BashkitSandbox,  # expect: wrong-type',
  ),
  'text for a limit': buildChild('max_iterations="3",  # expect: wrong-type'),
  'a fraction for a limit': buildChild('max_iterations=2.5,  # expect: wrong-type'),
  "a dict for a subagent's built-ins": buildChild('builtins={"skills": False},  # expect: wrong-type'),
  'text for a temperature out of range': buildPreReleaseRoot(
    'temperature="3",  # expect: temperature-out-of-range',
  ),
  'types that the SDK converts': buildChild(
    'max_iterations=3.0, tools=(look,), builtins=B(skills=0)',
    'builtins={"skills": False}, subagent_policy={"max_depth": "3"}',
  ),
  'a temperature that the pre-release converts': buildChild('temperature="0.5"', PRE_RELEASE),
  'a blank model': buildChild('model=" ",  # expect: blank-field'),
  'a policy on a subagent': buildChild(
    'subagent_policy=agents.SubagentPolicy(),  # expect: root-only-keyword',
  ),
  'guardrails on a subagent': buildChild('guardrails=[Audit()],  # expect: root-only-keyword'),
  'the pre-release result keyword': buildChild(
    'response_format=BaseModel,  # expect: output-type-on-subagent',
  ),
  'a mode after the policy': buildRoot(
    'permission_policy=agents.PermissionPolicy(default="ask"),\n  permission_mode="ask",  # expect: permission-policy-with-mode',
  ),
  'a policy beside the default mode': buildRoot(
    'permission_mode="auto", permission_policy=agents.PermissionPolicy(default="ask")',
  ),
  'an unknown mode': buildRoot('permission_mode="never",  # expect: invalid-value'),
  'an unknown provider': buildChild('model="x",\n  provider="open-ai",  # expect: invalid-value'),
  'a timeout of zero': buildChild('first_output_timeout_seconds=0,  # expect: invalid-value'),
  'a small compaction threshold': buildChild(
    'auto_compact_threshold=49_999,  # expect: invalid-value',
    PRE_RELEASE,
  ),
  'values at their bounds': buildChild(
    'auto_compact_threshold=50_000, temperature=2, max_iterations=1',
    `temperature=0, auto_compact_threshold=0, ${PRE_RELEASE}`,
  ),
  'a depth of zero': buildRoot(
    'subagent_policy=agents.SubagentPolicy(max_depth=0),  # expect: invalid-value',
  ),
  'an unknown effort on the root': buildRoot('reasoning_effort="hihg",  # expect: invalid-value'),
  'an unknown effort on a subagent': buildChild(
    'reasoning_effort="hihg",  # expect: unknown-reasoning-effort',
  ),
  'a negative temperature on the root': buildRoot('temperature=-0.1,  # expect: temperature-out-of-range'),
  'negative iterations on the root': buildRoot('max_iterations=-1,  # expect: max-iterations-not-positive'),
  'a temperature out of range in a config': buildChild(
    'completion=OpenAICompletionConfig(model="x", temperature=3),  # expect: temperature-out-of-range',
  ),
  'a temperature beside a config': buildChild(
    'completion=OpenAICompletionConfig(model="x"),\n  temperature=1,  # expect: setting-with-completion',
    PRE_RELEASE,
  ),
  'a provider after a config on the root': buildRoot(
    'completion=OpenAICompletionConfig(model="m"),\n  provider="openai",  # expect: provider-with-completion',
  ),
  'a model after its config': buildChild(
    'completion=OpenAICompletionConfig(model="x"),\n  model="y",  # expect: completion-model-mismatch',
  ),
  'anthropic after a temperature': buildChild(
    'temperature=1, model="x",\n  provider="anthropic",  # expect: temperature-with-anthropic',
  ),
  'a temperature under an anthropic config': buildChild(
    'temperature=1,  # expect: temperature-with-anthropic',
    'completion=AnthropicCompletionConfig(model="m")',
  ),
  'anthropic drops an inherited temperature': buildChild('provider="anthropic", model="x"', 'temperature=1'),
  'one subagent listed twice': `kid = S(name="kid", **TEXT)\n${buildRoot('subagents=[kid, kid],  # expect: duplicate-sibling-name')}`,
  'a factory given one name twice': `def make(name):\n    return S(name=name, **TEXT)\none = make("kid")\ntwo = make("kid")  # expect: duplicate-sibling-name\n${buildRoot('subagents=[one, two]')}`,
  'a function wrapped twice': buildChild(
    'tools=[agents.tool(look)],  # expect: duplicate-tool-name',
    'tools=[agents.tool(look)]',
  ),
  'a function wrapped twice with one schema': `class Word(BaseModel):\n    word: str\nasync def find(args: Word) -> str: ...\ndef wrap():\n    return agents.tool(name="find", description="Find.", input_schema=Word)(find)\n${buildChild('tools=[wrap()]', 'tools=[wrap()]')}`,
  'two functions of one name in one list': `@agents.tool(name="look")\ndef peek(word: str) -> str:\n    """Peek."""\n${buildChild('tools=[look, peek],  # expect: duplicate-tool-name')}`,
  'a tool twice on the root': buildRoot('tools=[look, look],  # expect: tool-listed-twice'),
  'a hook that brings tools': `from mistralai.vibe_agents.sdk.agents import Hook\nclass Helper(Hook):\n    async def pre_tool_call(self, *args): ...\n${buildChild('hooks=[Helper(tools=[agents.tool(look)])],  # expect: hook-tools-without-tools')}`,
  'subagents on a root that turned them off': `kid = S(name="kid", **TEXT)\n${buildRoot('subagents=[kid],\n  builtins=B(subagents=False),  # expect: subagents-with-builtin-off')}`,
  'a policy on a root that turned subagents off': buildRoot(
    'builtins=B(subagents=False),\n  subagent_policy=agents.SubagentPolicy(max_depth=3),  # expect: subagents-with-builtin-off',
  ),
  'a shared Builtins is reported where it is used': `LEAF = B(subagents=False)\n${buildChild('subagents=[S(name="sub", **TEXT)],\n  builtins=LEAF,  # expect: subagents-with-builtin-off')}`,
  'an empty list beside a built-in that is off': buildChild(
    'subagents=[], skills=[], builtins=B(subagents=False, skills=False)',
  ),
  'a Builtins that is invalid by itself': `DIRECT = B(programmatic_tool_calling=False)  # expect: programmatic-off-with-subagents\n${buildChild('builtins=DIRECT')}`,
  'background processes without programmatic tool calling': buildChild(
    'builtins=B(subagents=False, programmatic_tool_calling=False,\n  background_processes=True),  # expect: invalid-value',
  ),
  'connectors on a root without programmatic tool calling': buildRoot(
    'builtins=B.none(),\n  connectors=[agents.connector("gmail")],  # expect: connectors-without-programmatic',
  ),
  'connectors cleared beside Builtins.none()': buildChild(
    'builtins=B.none(), connectors=[]',
    'connectors=[agents.connector("gmail")]',
  ),
  'all connectors twice': buildRoot(
    'connectors=[agents.all_connectors(), agents.all_connectors()],  # expect: duplicate-connector',
  ),
  'all connectors beside a deployment one': buildRoot(
    'connectors=[\n  agents.connector("slack", run_as="deployment"),  # expect: mixed-connector-identity\n  agents.all_connectors()]',
  ),
  'different identities on different agents': buildChild(
    'connectors=[agents.connector("slack", run_as="deployment")]',
    'connectors=[agents.connector("gmail")]',
  ),
  'a bad level on the sandbox': buildRoot(
    'environment=agents.BashkitSandbox(access="read"),  # expect: invalid-sandbox-access',
  ),
  'access under NoSandbox': buildChild(
    'sandbox_access="full",  # expect: sandbox-access-without-sandbox',
    'environment=agents.NoSandbox()',
  ),
  'no access without a sandbox': buildChild('sandbox_access="none"'),
  'skills on a root without a sandbox': buildRoot('skills=[SKILL],  # expect: skills-without-sandbox'),

  'only the first level past the depth limit': `deep = S(**TEXT, subagents=[S(name="deeper", **TEXT)],\n  name="deep")  # expect: deeper-than-max-depth\n${buildChild('subagents=[deep]', 'subagent_policy=agents.SubagentPolicy(max_depth=1)')}`,
  'skills off beside a sibling with skills': `expert = S(name="expert", **TEXT, skills=[SKILL])\nplain = S(name="plain", **TEXT,\n  builtins=B(skills=False))  # expect: cannot-start\n${buildRoot(`subagents=[expert, plain], ${SANDBOX}`)}`,
  'skills off with a list of its own': `expert = S(name="expert", **TEXT, skills=[SKILL])\nplain = S(name="plain", **TEXT, builtins=B(skills=False), subagents=[])\n${buildRoot(`subagents=[expert, plain], ${SANDBOX}`)}`,
  'skills off beside a sibling that turns them on': `expert = S(name="expert", **TEXT, skills=[SKILL], builtins=B(skills=True))\nplain = S(name="plain", **TEXT, builtins=B(skills=False))\n${buildRoot(`subagents=[expert, plain], ${SANDBOX}`)}`,
  'connectors beside a sibling without programmatic tool calling': `bare = S(name="bare", **TEXT, builtins=B.none())\nmailer = S(name="mailer", **TEXT,\n  connectors=[agents.connector("gmail")])  # expect: cannot-start\n${buildRoot('subagents=[bare, mailer]')}`,
  'more access than the parent': buildChild(
    'sandbox_access="full",  # expect: sandbox-access-above-parent',
    'environment=agents.BashkitSandbox(access="files")',
  ),
  'more access through a sibling': `shell = S(name="shell", **TEXT, sandbox_access="full")\nclerk = S(name="clerk", **TEXT,\n  sandbox_access="files")  # expect: sandbox-access-above-parent\n${buildRoot(`subagents=[shell, clerk], ${SANDBOX}`)}`,
  'a sibling that inherits its access does not escalate it': `shell = S(name="shell", **TEXT)\nclerk = S(name="clerk", **TEXT, sandbox_access="files")\n${buildRoot(`subagents=[shell, clerk], ${SANDBOX}`)}`,
  'the deny mode': buildChild('', `\n  permission_mode="deny",${DENIED}`),
  'a policy that denies by default': buildPolicy('default="deny"', DENIED),
  'a rule that denies by pattern': buildPolicy(
    'default="allow", rules=[agents.PermissionRule(tools=["agents.*"], decision="deny")]',
    DENIED,
  ),
  'a denylist of everything': buildPolicy(
    'default="allow", rules=[{"tools": ["*"], "decision": "allow", "denylist": ["*"]}]',
    DENIED,
  ),
  'a rule that allows spawning first': buildPolicy(
    'default="deny", rules=[agents.PermissionRule(tools=["agents.sp?wn"], decision="allow")]',
  ),
  'a denying rule with an allowlist': buildPolicy(
    'default="deny", rules=[agents.PermissionRule(tools=["*"], decision="deny", allowlist=["x"])]',
  ),
  'a list that one tool changes and another reads': `NOTES = []\ndef note(text: str) -> None:\n    """Note."""\n    NOTES.append(text)  # expect: shared-mutable-global\ndef recall() -> str:\n    """Recall."""\n    return " ".join(NOTES)\n${buildChild('tools=[note]', 'tools=[recall]')}`,
  'a counter that one tool rebinds': `COUNT = 0\ndef bump() -> None:\n    """Bump."""\n    global COUNT\n    COUNT += 1  # expect: shared-mutable-global\ndef total() -> int:\n    """Total."""\n    return COUNT\n${buildChild('tools=[bump]', 'tools=[total]')}`,
  'a table that tools only read': `PRICES = {"tea": 2}\ndef price(item: str) -> int:\n    """Price."""\n    return PRICES[item]\ndef menu() -> str:\n    """Menu."""\n    return str(PRICES)\n${buildChild('tools=[price]', 'tools=[menu]')}`,
  'state shared within one agent': `NOTES = []\ndef note(text: str) -> None:\n    """Note."""\n    NOTES.append(text)\ndef recall() -> str:\n    """Recall."""\n    return " ".join(NOTES)\n${buildChild('tools=[note, recall]')}`,

  'siblings that can be started': `kid = S(name="kid", **TEXT)  # hint: can-start-siblings\n${buildRoot('subagents=[kid]')}`,
  'an empty list of subagents': buildChild('subagents=[],  # hint: empty-subagents-not-leaf'),
  'hooks that drop the inherited ones': buildChild(
    'builtins=B(subagents=False),\n  hooks=[Timer()],  # hint: hooks-replace-inherited',
    'hooks=[Audit()]',
  ),
  'options for an inherited built-in': buildChild(
    'builtins=B(subagents=False, programmatic_tool_calling=agents.ProgrammaticToolCallingConfig(sleep=False))',
  ),
  'only the override that changes nothing': `leaf = S(name="leaf", **TEXT, builtins=B(subagents=False), temperature=1,\n  max_iterations=5)  # hint: redundant-override\n${buildChild('temperature=0.5, subagents=[leaf]', 'temperature=1, max_iterations=5').replace('[kid]', '[kid, leaf]')}`,

  'values that may be None': buildChild(
    `provider=${UNKNOWN_VALUE}, completion=${UNKNOWN_VALUE}, temperature=${UNKNOWN_VALUE}, sandbox_access=${UNKNOWN_VALUE}`,
    `permission_mode="ask", permission_policy=${UNKNOWN_VALUE}`,
  ),
  'keywords that cannot be read': `import json\nkid = S(name="kid", provider="openai", **json.loads('{"description": "d", "instructions": "i", "model": "x"}'))\n${buildRoot('subagents=[kid]')}`,
  'a sandbox that depends on the environment': buildChild(
    'sandbox_access="full", skills=[SKILL]',
    `environment=None if ${UNKNOWN_VALUE} else agents.BashkitSandbox()`,
  ),
  'one name in both branches of a condition': `kids = []\nif ${UNKNOWN_VALUE}:\n    kids.append(S(name="kid", **TEXT))\nelse:\n    kids.append(S(name="kid", **TEXT, model="x"))\n${buildRoot('subagents=kids')}`,
  'a depth limit from the environment': buildChild(
    'subagents=[S(name="b", **TEXT, subagents=[S(name="c", **TEXT)])]',
    'subagent_policy=agents.SubagentPolicy(max_depth=int(os.getenv("DEPTH", "1")))',
  ),
};

export function parseRuleMarkers(source: string, kind: 'expect' | 'hint') {
  return source.split(/\r?\n/).flatMap((line, index) => {
    const rule = new RegExp(`# ${kind}: ([a-z-]+)`).exec(line)?.[1];
    return rule ? [{ rule, line: index + 1 }] : [];
  });
}
