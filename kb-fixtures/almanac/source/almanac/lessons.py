"""Lessons, one a line, oldest first."""

from pathlib import Path

KEPT = 200
RECALLED = 3


def load(path: Path) -> list[str]:
    return path.read_text().splitlines() if path.exists() else []


def remember(path: Path, lesson: str) -> None:
    lessons = [*load(path), " ".join(lesson.split())]
    path.write_text("\n".join(lessons[-KEPT:]) + "\n")


def recall(path: Path, task: str) -> list[str]:
    words = set(task.lower().split())

    def overlap(lesson: str) -> int:
        return len(words & set(lesson.lower().split()))

    ranked = sorted(load(path), key=overlap, reverse=True)
    return [lesson for lesson in ranked[:RECALLED] if overlap(lesson)]
