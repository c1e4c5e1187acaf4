"""For the site: docstrings are plain text, in which Markdown would take [row][output] for a link."""

from typing import Any

import griffe


class PlainDocstrings(griffe.Extension):  # type: ignore[misc]
    def on_instance(self, *, obj: Any, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = "```text\n" + obj.docstring.value + "\n```"

    def on_class(self, *, cls: Any, **_: Any) -> None:
        if "__doc__" in cls.members:
            cls.docstring = cls.resolved_bases[0].docstring
