/** The tree that `doctor` runs: a root, one subagent and two tools. */

/** Texts that the checks follow through a run. The mock model answers with those that it was sent. */
export const MARKERS = {
  firstMessage: 'marker_first_message',
  secondMessage: 'marker_second_message',
  stock: 'marker_stock',
  order: 'marker_order',
  stub: 'marker_stub',
  edited: 'marker_edited',
  childAnswer: 'marker_child_answer',
} as const;
export const MARKER_PATTERN = /marker_[a-z_]+/g;

export const CHILD_NAME = 'clerk';
export const CHILD_INSTRUCTIONS = 'Read the stock, then place the order.';
/** Each tool appends its name here, which proves an execution without relying on the tap. */
export const CALL_LOG_FILE = 'calls.log';

export interface SampleOptions {
  /** The pre-release has no namespaces, no tool context and no bare decorator. */
  isPreRelease: boolean;
  needsApproval?: boolean;
  /** What `read_stock` returns. */
  stockResult?: string;
}

/** For each tool, its name in the trace and its path in the model's programs. */
export function getSampleTools(isPreRelease: boolean) {
  const orderPath = isPreRelease ? 'client.place_order' : 'shop.place_order';
  return {
    stock: { name: 'read_stock', path: 'client.read_stock' },
    order: { name: isPreRelease ? 'place_order' : orderPath, path: orderPath },
  };
}

const PRE_RELEASE_HEADERS = {
  prelude: 'from pydantic import BaseModel\n\n\nclass Item(BaseModel):\n    item: str\n',
  stock: `@agents.tool(name="read_stock", description="Reads the stock.", input_schema=Item)
async def read_stock(args: Item) -> str:`,
  order: `@agents.tool(name="place_order", description="Places an order.", input_schema=Item)
async def place_order(args: Item) -> str:`,
};
const RELEASED_HEADERS = {
  prelude: '',
  stock: '@agents.tool\ndef read_stock(item: str) -> str:',
  order: `@agents.tool(namespace="shop")
async def place_order(ctx: agents.ToolCallbackContext, /, item: str) -> str:`,
};

export function createSampleSource({ isPreRelease, needsApproval, stockResult }: SampleOptions): string {
  const headers = isPreRelease ? PRE_RELEASE_HEADERS : RELEASED_HEADERS;
  // The audit hook keeps the promise of no network on a release that ignores MISTRAL_API_URL.
  return `import os
import sys


def reject_remote_host(event, arguments):
    host = arguments[0] if event == "socket.getaddrinfo" else None
    if host and os.fsdecode(host) != "127.0.0.1":
        raise OSError(f"The installation check does not connect to {os.fsdecode(host)}.")


sys.addaudithook(reject_remote_host)

from mistralai.agents import agents
${headers.prelude}

def log_call(name):
    with open("${CALL_LOG_FILE}", "a") as log:
        log.write(name + "\\n")


${headers.stock}
    """Reads the stock."""
    log_call("read_stock")
    return "${stockResult ?? MARKERS.stock}"


${headers.order}
    """Places an order."""
    log_call("place_order")
    return "${MARKERS.order}"


agent = agents.Agent(
    name="manager",
    model="mistral-large-4",
    instructions="Delegate the order.",
    permission_mode="${needsApproval ? 'ask' : 'auto'}",
    subagents=[
        agents.Subagent(
            name="${CHILD_NAME}",
            description="Places orders.",
            instructions="${CHILD_INSTRUCTIONS}",
            tools=[read_stock, place_order],
        )
    ],
)
`;
}
