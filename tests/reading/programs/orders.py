"""The hot function is behind asyncio and a pool of threads."""

import asyncio
import json


def hot_price(order):
    for _ in range(2000):
        order = (order * 31 + 7) % 1000003
    return order


def sort_orders():
    return json.dumps(sorted(range(2000), key=hot_price), indent=1)


async def main():
    sort_orders()
    await asyncio.to_thread(sort_orders)


asyncio.run(main())
