"""Facts by topic, in SQLite."""

import sqlite3

SCHEMA = "CREATE TABLE IF NOT EXISTS facts (topic TEXT, fact TEXT, retired INTEGER DEFAULT 0)"


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.execute(SCHEMA)
    return db


def forget(db: sqlite3.Connection, topic: str) -> None:
    db.execute("UPDATE facts SET retired = 1 WHERE topic = ?", (topic,))


def file(db: sqlite3.Connection, topic: str, fact: str) -> None:
    forget(db, topic)
    db.execute("INSERT INTO facts (topic, fact) VALUES (?, ?)", (topic, fact))


def look_up(db: sqlite3.Connection, topic: str) -> list[str]:
    rows = db.execute("SELECT fact FROM facts WHERE topic = ? AND NOT retired", (topic,))
    return [fact for (fact,) in rows]
