"""The frame of a page that is one response and loads nothing. The consent page has it too."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import Template

HERE = Path(__file__).parent
PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}


@cache
def text_of(*files: Path) -> str:
    """Return the text of these files of the package, one after another."""
    return "".join(file.read_text("utf-8") for file in files)


def framed(title: str, content: str, style: str, script: str = "") -> bytes:
    """Return the whole page around its content."""
    page = Template(text_of(HERE / "page.html")).substitute(
        title=title, style=style, content=content, script=script and f"<script>{script}</script>"
    )
    return page.encode(errors="replace")


def allowed_inline(text: str) -> str:
    """Return the source by which a content security policy allows this one style or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def page_headers(policy: Sequence[str]) -> dict[str, str]:
    """Return the headers of a private page, which may do only what these rules of its policy allow."""
    rules = ("default-src 'none'", *policy, "base-uri 'none'", "frame-ancestors 'none'")
    return {
        "Content-Type": "text/html; charset=utf-8",
        "Content-Security-Policy": "; ".join(rules),
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
        "X-Robots-Tag": "noindex, nofollow",
        **PRIVATE,
    }
