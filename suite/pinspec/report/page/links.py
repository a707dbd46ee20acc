"""The addresses that the page links to."""

import re
from urllib.parse import quote


def case_link(case: str) -> str:
    return f"#case={quote(case, safe='/=,')}"


def spec_link(spec: str) -> str:
    return f"#spec={quote(spec)}"


def web_address(source: str) -> str:
    """Empty for any other source, such as a header's name or a `javascript:` address, which stays text."""
    return source if re.fullmatch(r"https?://[!-~]+", source) else ""
