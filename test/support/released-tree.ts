/** A three-level tree that uses the documented SDK API, with one tool name in two namespaces. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSpawnStatement, type ChatRequest, createDelegationScript, replyWithProgram } from './mock-api';
import { createMockApi, runCli } from './runs';
import { createTempDirectory } from './temp-directory';

export const RELEASED_TREE = `from mistralai import agents


def log_call(text):
    with open("calls.log", "a") as log:
        log.write(text + "\\n")


@agents.tool(name="search", namespace="billing")
def search_invoices(ctx: agents.ToolCallbackContext, /, query: str) -> dict:
    """Search the invoices."""
    log_call(f"billing {query} {ctx.tool_call_id != 'local'}")
    return {"invoice": 7}


@agents.tool(annotations=agents.ToolAnnotations(read_only_hint=True))
def search(query: str) -> str:
    """Search the manual."""
    log_call(f"client {query}")
    return "page 3"


clerk = agents.Subagent(
    name="clerk", description="d", instructions="You look up", tools=[search_invoices, search], subagents=[]
)
manager = agents.Subagent(name="manager", description="d", instructions="You manage", subagents=[clerk])
agent = agents.Agent(name="desk", model="m", instructions="You lead", subagents=[manager])
`;

/** Returns the 0-based index of the first line that contains `text`. */
export const findLineIndex = (text: string) =>
  RELEASED_TREE.split('\n').findIndex((line) => line.includes(text));

const SEARCH_BOTH =
  'return [await tools.billing.search({query: "a"}), await tools.client.search({query: "b"})];';

export async function createReleasedProject(python: string, source = RELEASED_TREE) {
  const lead = createDelegationScript(buildSpawnStatement('m', 'manager'), 'Led.');
  const api = await createMockApi({
    'You lead': (request: ChatRequest) =>
      request.text.includes('Again.') ? 'Second answer.' : lead(request),
    'You manage': createDelegationScript(buildSpawnStatement('c', 'clerk'), 'Managed.'),
    'You look up': [replyWithProgram(SEARCH_BOTH), 'Found.'],
  });
  const directory = createTempDirectory({ 'main.py': source });
  const logPath = join(directory, 'calls.log');
  return {
    api,
    directory,
    /** `command` is split at its spaces. */
    runCommand: (command: string) => runCli(directory, [...command.split(' '), '--python', python], api),
    /** The real executions of both tools so far. */
    readCalls: () => (existsSync(logPath) ? readFileSync(logPath, 'utf8').trim().split('\n') : []),
    /** What the tools returned to the model in the latest run. */
    getClerkInput: () => api.requests.findLast(({ agent }) => agent === 'You look up')!.text,
  };
}
