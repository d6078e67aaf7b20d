"""A self-contained HTML page. All text is escaped, and figures travel inside it."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from waylight.files import replacing

DOTS_AN_INCH = 130


class Page:
    def __init__(self, title: str, summary: str) -> None:
        self._title = title
        self._summary = summary
        self._blocks: list[dict[str, Any]] = []

    def headlines(self, figures: dict[str, str]) -> None:
        self._blocks.append({"kind": "headlines", "figures": figures})

    def section(self, title: str, text: str = "") -> None:
        self._blocks.append({"kind": "section", "title": title, "text": text})

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self._blocks.append({"kind": "table", "header": header, "rows": rows})

    def figure(self, figure: Figure, description: str) -> None:
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=DOTS_AN_INCH)
        encoded = base64.b64encode(picture.getvalue()).decode()
        self._blocks.append({"kind": "figure", "png": encoded, "description": description})

    def write(self, path: Path) -> None:
        templates = jinja2.Environment(loader=jinja2.PackageLoader("waylight_report", "."), autoescape=True)
        html = templates.get_template("page.html").render(title=self._title, summary=self._summary, blocks=self._blocks)
        with replacing(path) as temporary:
            temporary.write_text(html, encoding="utf-8")
