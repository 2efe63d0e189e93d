/** Python source for a tree of `agents` nodes, root included, that runs on every SDK release. */
export function generateTreeSource(agentCount: number, { fanOut = 6 } = {}): string {
  const getChildIndexes = (parent: number) =>
    Array.from({ length: fanOut }, (_, i) => parent * fanOut + i + 1).filter((child) => child < agentCount);
  const formatSubagents = (parent: number) => {
    const children = getChildIndexes(parent).map((child) => `agent_${child}`);
    return children.length > 0 ? [`subagents=[${children.join(', ')}]`] : [];
  };
  const formatDeclaration = (variable: string, kind: string, keywords: string[]) =>
    `${variable} = agents.${kind}(\n${keywords.map((keyword) => `    ${keyword},\n`).join('')})\n`;

  const blocks = [HEADER];
  for (let index = agentCount - 1; index > 0; index--) {
    blocks.push(
      formatDeclaration(`agent_${index}`, 'Subagent', [
        `name="agent-${index}"`,
        `description="Handles part ${index} of the work."`,
        `instructions="Do part ${index}, check it, and answer in one paragraph."`,
        ...(index % 3 === 0 ? ['model=SMALL_MODEL'] : []),
        ...(index % 4 === 0 ? [`temperature=0.${index % 10}`] : []),
        ...(index % 5 === 0 ? ['tools=[look_up]'] : index % 7 === 0 ? ['tools=[]'] : []),
        ...formatSubagents(index),
      ]),
    );
  }
  let depth = 0;
  for (let index = agentCount - 1; index > 0; index = Math.floor((index - 1) / fanOut)) depth++;
  blocks.push(
    formatDeclaration('agent', 'Agent', [
      'model="mistral-large-4"',
      'instructions="Split the work and delegate each part."',
      'max_iterations=20',
      `subagent_policy=agents.SubagentPolicy(max_depth=${Math.max(depth, 1)})`,
      ...formatSubagents(0),
    ]),
  );
  return blocks.join('\n');
}

const HEADER = `from pydantic import BaseModel

from mistralai.agents import agents

SMALL_MODEL = "mistral-5-flash"


class LookUpArgs(BaseModel):
    term: str


@agents.tool(name="look_up", description="Look a term up.", input_schema=LookUpArgs)
async def look_up(args: LookUpArgs) -> dict[str, str]:
    return {"term": args.term}

`;
