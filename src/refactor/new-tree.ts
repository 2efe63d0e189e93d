import type { Release } from '../tree/releases';

export function createTreeSource({ importStatement }: Release): string {
  return `${importStatement}

agent = agents.Agent(
    model="mistral-large-4",
    instructions="Answer the user. Delegate to a subagent when one fits the task.",
)
`;
}
