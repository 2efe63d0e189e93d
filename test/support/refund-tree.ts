import { buildSpawnStatement, createDelegationScript, replyWithProgram } from './mock-api';

/** A three-level tree whose grandchild's tool appends to `ledger.txt`. */
export const REFUND_TREE = `import os

from mistralai.agents import agents
from pydantic import BaseModel


class Refund(BaseModel):
    amount: int


@agents.tool(name="refund", description="Pay money back.", input_schema=Refund)
async def refund(args: Refund) -> dict[str, str]:
    if args.amount < 0:
        raise ValueError(f"no negative refunds with {os.environ.get('BANK_TOKEN')}")
    with open("ledger.txt", "a") as ledger:
        ledger.write(f"{args.amount} {os.getpid()}\\n")
    return {"receipt": f"paid-{args.amount}"}


clerk = agents.Subagent(
    name="clerk",
    description="Pays refunds.",
    instructions="You are the clerk.",
    tools=[refund],
)

manager = agents.Subagent(
    name="manager",
    description="Runs the desk.",
    instructions="You are the manager.",
    temperature=0.2,
    tools=[refund],
    subagents=[clerk],
)

agent = agents.Agent(
    name="desk",
    model="mistral-large-4",
    instructions="You are the desk.",
    subagents=[manager],
)
`;

/** Returns the 1-based number of the first line that contains `text`. */
export const findRefundTreeLine = (text: string) =>
  REFUND_TREE.split('\n').findIndex((line) => line.includes(text)) + 1;

const formatReceipts = ({ text }) => `Receipts: ${[...new Set(text.match(/paid-\w+/g))].sort().join(' ')}`;

/** Spawns one clerk per entry of `amounts`. Every agent replies with the receipts in its conversation. */
export function createRefundScripts(amounts: number[], managerPrelude = '') {
  const clerks = amounts.map((amount, index) =>
    buildSpawnStatement(`c${index + 1}`, 'clerk', `Refund ${amount}.`),
  );
  return {
    'You are the desk': createDelegationScript(buildSpawnStatement('m', 'manager'), formatReceipts),
    'You are the manager': createDelegationScript(managerPrelude + clerks.join(''), formatReceipts),
    'You are the clerk': (request) =>
      request.step === 0
        ? replyWithProgram(
            `return await tools.client.refund({amount: ${/Refund (-?\d+)/.exec(request.text)[1]}});`,
          )
        : formatReceipts(request),
  };
}

export const parsePaidAmounts = (ledger: string) => ledger.match(/^\d+/gm).map(Number);
