import os
import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs" / "python.md").read_text()
# Each snippet, and the output that is shown after it.
SNIPPETS = re.findall(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGE, re.DOTALL)


def test_the_page_has_snippets():
    assert len(SNIPPETS) >= 4


@pytest.mark.parametrize(("source", "shown"), SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_prints_what_the_page_shows(fresh_python, source, shown):
    if '("dialects")' in source:
        folder = os.environ.get("MLIR_DIALECTS") or pytest.skip("it needs MLIR's imported dialects")
        source = source.replace('("dialects")', f"({folder!r})")
    assert fresh_python(source).strip() == shown.strip()
