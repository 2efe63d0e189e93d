import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import {
  buildSpawnStatement,
  type ChatRequest,
  createDelegationScript,
  type Reply,
  replyWithProgram,
} from '../support/mock-api';
import { recordRun } from '../support/replays';
import { createMockApi, SDK_IMPORT } from '../support/runs';
import { reportMetric } from './support/report';

const CALL_MS = 1000;
const withLatency = (script: (request: ChatRequest) => Reply) => (request: ChatRequest) =>
  delay(CALL_MS).then(() => script(request));
const buildSpawns = (names: string[]) => names.map((name) => buildSpawnStatement(name, name)).join('');
const SIZES = { a: 6, b: 5, c: 5 };
const getLeafNames = (team: keyof typeof SIZES) =>
  Array.from({ length: SIZES[team] }, (_, index) => `${team}${index}`);

/** A root, 3 teams and 16 leaves. */
const main = `${SDK_IMPORT}
@agents.tool
async def weigh(crate: int) -> int:
    """d"""
    return crate
def team(name, size):
    leaves = [agents.Subagent(name=f"{name}{at}", description="d", instructions=NOTES.get(f"{name}{at}", "You weigh."), tools=[weigh]) for at in range(size)]
    return agents.Subagent(name=name, description="d", instructions=f"You run team {name}.", subagents=leaves)
NOTES = {}
teams = [team(name, size) for name, size in ${JSON.stringify(SIZES)}.items()]
agent = agents.Agent(model="m", instructions="You lead.", subagents=teams, subagent_policy=agents.SubagentPolicy(concurrent_child_turn_limit=20))`;

test('tuning one leaf of a tree of 20 agents, with a model that takes a second a call', async () => {
  const teams = (['a', 'b', 'c'] as const).map((team) => [
    `You run team ${team}`,
    withLatency(createDelegationScript(buildSpawns(getLeafNames(team)), 'Relayed.')),
  ]);
  const api = await createMockApi({
    'You lead': withLatency(createDelegationScript(buildSpawns(Object.keys(SIZES)), 'Done.')),
    'You weigh': withLatency(({ step }) =>
      step === 0 ? replyWithProgram('return await tools.client.weigh({crate: 7});') : '7 kg',
    ),
    ...Object.fromEntries(teams),
  });
  const getTotalTokens = () => api.served.input + api.served.output;
  const fullRun = await recordRun(main, api);
  const fullTokens = getTotalTokens();
  expect(fullRun.getEvents('instanceStart')).toHaveLength(20);

  const rerun = await fullRun.rerun(main.replace('NOTES = {}', 'NOTES = {"b2": "You weigh with care."}'));
  const replay = await fullRun.replay();
  expect([rerun.end.status, replay.end.status]).toEqual(['completed', 'completed']);
  reportMetric(
    "Re-run after editing one leaf of 20 agents, share of a full run's tokens",
    (getTotalTokens() - fullTokens) / fullTokens,
    0.1,
    '×',
  );
  reportMetric('Full run of 20 agents at 1 s a call', fullRun.end.at);
  reportMetric('Re-run of 20 agents after editing one leaf', rerun.end.at);
  reportMetric('Replay of 20 agents', replay.end.at);
}, 600_000);
