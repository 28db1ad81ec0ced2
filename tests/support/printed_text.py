"""Capture what a function prints to a console."""

from io import StringIO

from rich.console import Console


def printed(show, *values, width=100):
    stream = StringIO()
    show(Console(file=stream, width=width, color_system=None), *values)
    return stream.getvalue()


def words(show, *values):
    return " ".join(printed(show, *values).split())
