"""Every state of a field: set, inherited, overridden, cleared, dropped and default."""

from mistralai.agents import agents

from tools import find_order, refund

SMALL_MODEL = "mistral-5-nano"

tracker = agents.Subagent(
    name="tracker",
    description="Finds a parcel.",
    instructions="Look up the order, and say where its parcel is.",
    model=SMALL_MODEL,
)

refunder = agents.Subagent(
    name="refunder",
    description="Pays one refund.",
    instructions="Refund no more than the order cost.",
    temperature=0,
    tools=[find_order, refund],
    # Turning the built-in off drops the subagents that it would inherit.
    builtins=agents.Builtins(subagents=False),
)

summariser = agents.Subagent(
    name="summariser",
    description="Writes the case note.",
    instructions="Sum up what was done in two sentences.",
    # An empty list clears the inherited tools.
    tools=[],
)

orders = agents.Subagent(
    name="orders",
    description="Sorts out one order.",
    instructions="Track the parcel, refund it if it is lost, then have a case note written.",
    tools=[find_order],
    subagents=[tracker, refunder, summariser],
)

translator = agents.Subagent(
    name="translator",
    description="Translates the reply.",
    instructions="Translate the text into the customer's language.",
    # Naming a provider starts the model settings afresh, which drops the temperature.
    provider="mistral",
    model="mistral-5-flash",
)

agent = agents.Agent(
    name="support_desk",
    description="Answers a customer's ticket.",
    model="mistral-large-4",
    instructions="Pass questions about an order to its specialist. Reply in the customer's language.",
    temperature=0.3,
    max_iterations=20,
    subagents=[orders, translator],
)
