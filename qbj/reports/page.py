"""One self-contained HTML page of figures and tables. All text is escaped."""

import base64
import dataclasses
from collections.abc import Mapping, Sequence
from html import escape

from qbj.support.display import html_row

MAX_ROWS = 2_000

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white;
       max-width: 92rem; margin: 2rem auto; padding: 0 1rem; }
section { border-top: 1px solid #ccc; margin-top: 2rem; }
h2 { font-size: 1.2rem; }
h2, dd { overflow-wrap: anywhere; }
img { max-width: 100%; max-height: 30rem; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.1rem 1rem; }
dt { color: #555; } dd { margin: 0; }
.table { overflow: auto; max-height: 32rem; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15rem 0.5rem; text-align: right; white-space: nowrap; }
th { position: sticky; top: 0; background: white; box-shadow: 0 1px #888; }
tbody tr:nth-child(even) { background: #f4f4f4; }
"""


@dataclasses.dataclass(frozen=True)
class Section:
    """A heading, some facts, a PNG image, and tables by caption, each with its header first."""

    title: str
    facts: Mapping[str, str]
    image: bytes
    tables: Mapping[str, Sequence[Sequence[str]]]


def render_page(
    title: str, lead: str, sections: Sequence[Section], glossary: Mapping[str, str]
) -> str:
    links = "".join(
        f'<li><a href="#run-{number}">{escape(section.title)}</a></li>'
        for number, section in enumerate(sections, 1)
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>{escape(title)}</title><style>{_STYLE}</style>'
        f"</head><body><h1>{escape(title)}</h1><p>{escape(lead)}</p><ol>{links}</ol>\n"
        + "\n".join(_section(number, section) for number, section in enumerate(sections, 1))
        + f"\n<section><h2>Columns</h2>{_definitions(glossary)}</section></body></html>\n"
    )


def _section(number: int, section: Section) -> str:
    image = base64.b64encode(section.image).decode()
    return (
        f'<section id="run-{number}"><h2>{number}. {escape(section.title)}</h2>'
        f"{_definitions(section.facts)}"
        f'<img alt="A plot of the tables below" src="data:image/png;base64,{image}">'
        f"{''.join(_table(*table) for table in section.tables.items())}</section>"
    )


def _table(caption: str, table: Sequence[Sequence[str]]) -> str:
    header, *rows = table
    body = "".join(html_row("td", row) for row in rows[:MAX_ROWS])
    more = f"<p>The CSV file has all {len(rows):,} rows.</p>" if len(rows) > MAX_ROWS else ""
    return (
        f'<h3>{escape(caption)}</h3><div class="table"><table>'
        f"<thead>{html_row('th', header)}</thead><tbody>{body}</tbody></table></div>{more}"
    )


def _definitions(terms: Mapping[str, str]) -> str:
    items = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in terms.items())
    return f"<dl>{''.join(items)}</dl>"
