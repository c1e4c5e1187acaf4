"""For the site: docstrings are plain text, in which Markdown would take [row][output] for a link."""

import griffe


class PlainDocstrings(griffe.Extension):  # type: ignore[misc]
    def on_instance(self, *, obj: griffe.Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = "```text\n" + obj.docstring.value + "\n```"

    def on_class(self, *, cls: griffe.Class, **_: object) -> None:
        if "__doc__" in cls.members:
            cls.docstring = cls.resolved_bases[0].docstring
