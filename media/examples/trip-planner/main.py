"""Three levels: a coordinator starts one researcher per city, all at once."""

from mistralai.agents import agents
from pydantic import BaseModel

NIGHTLY_EUR = {"lisbon": 95, "ljubljana": 80, "tallinn": 70}


class City(BaseModel):
    name: str


@agents.tool(name="hotel_price", description="Price one night in a city.", input_schema=City)
async def hotel_price(args: City) -> dict[str, int | None]:
    return {"eur": NIGHTLY_EUR.get(args.name.lower())}


researcher = agents.Subagent(
    name="researcher",
    description="Prices a stay in one city.",
    instructions="Look up the city's hotel price, and answer in one line.",
    model="mistral-5-nano",
    tools=[hotel_price],
)

coordinator = agents.Subagent(
    name="coordinator",
    description="Compares several cities.",
    instructions="Start a researcher for each city at once. When all have answered, rank the cities.",
    temperature=0.2,
    subagents=[researcher],
)

agent = agents.Agent(
    name="trip_planner",
    description="Plans a weekend away.",
    model="mistral-large-4",
    instructions="Have the coordinator compare the traveller's cities, then recommend one.",
    max_iterations=12,
    subagents=[coordinator],
)
