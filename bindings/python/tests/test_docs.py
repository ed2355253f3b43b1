import os
import re
from pathlib import Path

import pytest

PAGES = sorted((Path(__file__).parents[3] / "docs").glob("python*.md"))
TEXT = "".join(page.read_text() for page in PAGES)
# Each snippet, and the output that is shown after it.
SNIPPETS = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", TEXT, re.DOTALL)


def test_the_pages_have_snippets():
    assert len(SNIPPETS) >= 4


@pytest.mark.parametrize(("source", "shown"), SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_prints_what_the_page_shows(fresh_python, source, shown):
    for module in re.findall(r"^import (numpy|ml_dtypes)", source, re.MULTILINE):
        pytest.importorskip(module)
    if '("dialects")' in source:
        folder = os.environ.get("MLIR_DIALECTS") or pytest.skip("it needs MLIR's imported dialects")
        source = source.replace('("dialects")', f"({folder!r})")
    assert fresh_python(source).strip() == shown.strip()
