from mistralai.agents import agents
from pydantic import BaseModel

ORDERS = {
    71: {"item": "desk lamp", "eur": 29, "parcel": "held at the depot"},
    88: {"item": "armchair", "eur": 340, "parcel": "delivered"},
}


class Order(BaseModel):
    order: int


class Refund(Order):
    eur: float


@agents.tool(name="find_order", description="Look up one order.", input_schema=Order)
async def find_order(args: Order) -> dict[str, object]:
    return {"order": ORDERS.get(args.order)}


@agents.tool(name="refund", description="Pay money back for an order.", input_schema=Refund)
async def refund(args: Refund) -> dict[str, str]:
    return {"status": f"refunded {args.eur} EUR for order {args.order}"}
