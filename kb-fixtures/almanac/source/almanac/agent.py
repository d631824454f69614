"""Turns a task into a command, runs it, and learns from a failure."""

from collections.abc import Callable
from pathlib import Path

from almanac.lessons import recall, remember

Model = Callable[[str], str]
Shell = Callable[[str], tuple[int, str]]


def attempt(task: str, ask: Model, run: Shell, lessons: Path) -> bool:
    advice = "\n".join(recall(lessons, task))
    command = ask(f"Obey these lessons:\n{advice}\n\nOne command to: {task}")
    status, output = run(command)
    if status != 0:
        remember(lessons, ask(f"`{command}` failed:\n{output}\nState one lesson."))
    return status == 0
