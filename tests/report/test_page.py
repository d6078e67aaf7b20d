from waylight_report.page import Page
from waylight_report.plots import new_figure


def test_users_text_stays_text(tmp_path):
    text = r'<script>"{{ 7*7 }}" $\frac$ °'
    page = Page(text, text)
    page.section(text, text)
    page.headlines({text: text})
    page.table([text], [[text]])
    figure, (axes,) = new_figure(1, 1)
    axes.set_title(text)
    page.figure(figure, text)
    page.write(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script>" not in html
    assert html.count("&lt;script&gt;&#34;{{ 7*7 }}&#34;") == 10
