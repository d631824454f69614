"""Answers by day, and files facts by night."""

import sqlite3
from collections.abc import Callable

from daybook.facts import file, forget, look_up

Model = Callable[[str], str]


def answer(message: str, ask: Model, db: sqlite3.Connection) -> str:
    reply = ask(f"{message}\n\nYou may reply LOOKUP <topic> or FORGET <topic>.")
    verb, _, topic = reply.partition(" ")
    if verb == "LOOKUP":
        return ask(f"{message}\n\nOn file: {look_up(db, topic)}")
    if verb == "FORGET":
        forget(db, topic)
        return "Forgotten."
    return reply


def nightly(conversations: list[str], ask: Model, db: sqlite3.Connection) -> None:
    for conversation in conversations:
        for line in ask(f"List the user's facts as `topic: fact`.\n{conversation}").splitlines():
            topic, _, fact = line.partition(": ")
            file(db, topic, fact)
