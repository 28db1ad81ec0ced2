import pytest

from npusweep.report.html.code_spans import code_spans


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("set `a` or `b: 1`", "set <code>a</code> or <code>b: 1</code>"),
        ("<b> `<i>\\1`", "&lt;b&gt; <code>&lt;i&gt;\\1</code>"),
        ("one ` alone\nand ` another", "one ` alone\nand ` another"),
    ],
)
def test_backticks_become_code_and_the_rest_stays_text(text, html):
    assert code_spans(text) == html


def test_backticks_inside_a_users_word_stay():
    assert code_spans("no`such`file, says `run`") == "no`such`file, says <code>run</code>"
