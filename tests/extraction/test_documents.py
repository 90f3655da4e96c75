import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pypdf import PdfWriter
from support.facts import extract

from graphwright.extraction.passages import passages_of
from graphwright.extraction.spans import is_asserted
from graphwright.formats.documents import read_document


def pdf(text=None, password=None):
    figure, plain, locked = Figure(), io.BytesIO(), io.BytesIO()
    figure.text(0.1, 0.5, text or "")
    figure.savefig(plain, format="pdf")
    writer = PdfWriter(plain)
    if password:
        writer.encrypt(password, algorithm="AES-256")
    writer.write(locked)
    return locked.getvalue()


def word():
    document, data = docx.Document(), io.BytesIO()
    document.add_paragraph("Notes")
    document.add_table(1, 1).cell(0, 0).text = "Ann joined Word."
    document.save(data)
    return data.getvalue()


def test_every_format_is_read_and_each_bad_file_is_named(write, tmp_path):
    files = {
        "a.TXT": "Ann\r\njoined Text.".encode("utf-16"),
        "b.md": "# Notes\n\n- **Ann** joined [Markdown](http://example.org).",
        "deep/c.html": "<title>Notes</title><script>Ann joined Script.</script><p>Ann <b>joined</b>\nHtml.</p><p>More",
        "d.pdf": pdf("Ann joined Pdf."),
        "e.docx": word(),
        ".hidden.txt": "Ann joined Hidden.",
    }
    bad = {"f.pdf": (pdf("x", "secret"), "encrypted"), "g.pdf": (pdf(), "scanned"), "h.txt": (" ", "empty")}
    bad |= {"i.docx": ("junk", "Word file"), "j.pdf": ("junk", "as a PDF"), "k.png": ("x", "is not text, Markdown")}
    for name, content in (files | {name: content for name, (content, _) in bad.items()}).items():
        write(f"docs/{name}", content)
    result = extract(tmp_path / "docs")
    assert [each.target for each in result.triples] == ["Text", "Markdown", "Pdf", "Html", "Word"]
    assert [each.quote for each in result.triples[:2]] == ["Ann\r\njoined Text.", files["b.md"].splitlines()[2]]
    assert len(result.skipped) == len(bad)
    for skipped, (name, (_, cause)) in zip(result.skipped, bad.items(), strict=True):
        assert skipped.document.endswith(name) and cause in skipped.cause


@given(st.text(st.sampled_from("Ab é数.。!\n\r #-*[]()|1"), max_size=200))
def test_quotes_are_exact_and_no_word_is_lost(text):
    quotes = [sentence.quote for passage in passages_of(text) for sentence in passage.sentences]
    assert all(quote in text for quote in quotes)
    assert "".join(quotes).count("A") == text.count("A")


def test_a_tracked_insertion_is_read(write):
    document, data = docx.Document(), io.BytesIO()
    runs = [document.add_paragraph("Ann ").add_run("never ")._r, document.paragraphs[0].add_run("joined Zed.")._r]
    runs[0].addprevious(inserted := docx.oxml.OxmlElement("w:ins"))
    inserted.append(runs[0])
    document.save(data)
    assert read_document(write("a.docx", data.getvalue())) == "Ann never joined Zed."


def test_short_lines_stay_apart_and_what_is_no_prose_is_left_out():
    text = "---\ntitle: Notes\n---\nDelta\n=====\nAnn met Bo\nCy met Di\n```\nFoo calls Bar\n```\n"
    assert [each.quote for each in next(passages_of(text)).sentences] == ["Delta", "Ann met Bo", "Cy met Di"]


def test_a_later_passage_knows_whom_she_may_mean():
    *_, last = passages_of("Marie Curie was a physicist. " + "The work went on for years. " * 40 + "She died in 1934.")
    assert last.earlier_names[0] == "Marie Curie"
    assert last.context.startswith("Marie Curie was a physicist.")


def test_a_text_without_full_stops_is_still_cut():
    assert max(len(passage.text) for passage in passages_of("word " * 5000 + "x" * 5000)) < 800


@pytest.mark.parametrize(
    ("sentence", "asserted"),
    [
        ("Acme bought Zed.", True),
        ("Acme did not buy Zed.", False),
        ("Acme didn't buy Yon, but it bought Zed.", True),
        ("Acme may buy Zed.", False),
        ("Acme and Zed never merged.", False),
        ("Nobody at Acme works for Zed.", False),
        ("Acme bought Zed, not Yon.", True),
        ("If it rains, and the board agrees, Acme owns Zed.", False),
        ("In May, Acme bought Zed.", True),
        ("If Acme buys Zed, prices rise.", False),
        ("Acme buys Zed if the court agrees.", False),
        ("Did Acme buy Zed?", False),
        ("Acme not only bought Zed.", True),
    ],
)
def test_what_is_denied_or_supposed_is_no_fact(sentence, asserted):
    assert is_asserted(sentence, "Acme", "Zed") is asserted
