from itertools import zip_longest

import pytest
from reportlab.pdfgen.canvas import Canvas

from formats import draw_pdf, read, wrapped

MEITNER = (
    "Lise Meitner was born in Vienna and studied physics at the university there. She moved to Berlin in 1907, "
    "where she worked with Otto Hahn for thirty years. She died in Cambridge in the autumn of 1968."
)
CURIE = (
    "Marie Curie was born in Warsaw and moved to Paris as a young woman. She married Pierre Curie, with whom she "
    "shared a prize in 1903. She died in Passy after a long illness."
)


def lines(texts, x=60, top=760):
    return [(x, top - 14 * number, text) for number, text in enumerate(texts)]


def document(tmp_path, *pages):
    draw_pdf(tmp_path / "a.pdf", pages)
    (found,) = read(tmp_path / "a.pdf")
    return found


def flat(found):
    return " ".join(found.text.split())


@pytest.mark.parametrize("footer", ["{}", "Page {} of 3", "Confidential, sheet 1{}", "- {} -"])
@pytest.mark.parametrize("is_drawn_first", [True, False])
def test_headers_and_footers_stay_out_of_a_sentence_that_crosses_pages(tmp_path, footer, is_drawn_first):
    body, pages = wrapped(MEITNER, 38), []
    for number in range(3):
        edges = [(60, 810, "Acme Corporation"), (400, 810, "Annual report"), (60, 30, footer.format(number + 1))]
        own = lines(body[2 * number : 2 * number + 2])
        pages.append(edges + own if is_drawn_first else own + edges)
    found = document(tmp_path, *pages)
    assert flat(found) == MEITNER
    assert [found.text[start:].partition("\n")[0] for start in found.pages] == body[::2]


def test_a_header_on_the_second_page_alone_does_not_become_a_subject(tmp_path):
    second = [(60, 810, "Acme Corporation"), *lines(["was born in Vienna", "in 1878."])]
    found = document(tmp_path, lines(["It is known that Lise Meitner"]), second)
    assert flat(found) == "It is known that Lise Meitner was born in Vienna in 1878."


def test_a_heading_and_a_repeated_line_of_the_body_are_kept(tmp_path):
    pages = [[(60, 800, name), *lines(["She was a physicist.", "She taught."])] for name in ("Meitner", "Curie")]
    body = "She was a physicist.\nShe taught.\n"
    assert document(tmp_path, *pages).text == f"Meitner\n{body}Curie\n{body}"


@pytest.mark.parametrize("texts", [(MEITNER, CURIE), (CURIE, MEITNER, CURIE.replace("Marie", "Madame"))])
@pytest.mark.parametrize("drop", [0, 6])
def test_columns_that_were_drawn_line_by_line_are_read_downwards(tmp_path, texts, drop):
    title = "The lives of two physicists, who both worked on radioactivity, as told by their students and their friends"
    width = 500 // len(texts)
    columns = [lines(wrapped(text, width // 5), 50 + n * width, 740 - drop * n) for n, text in enumerate(texts)]
    pieces = [piece for row in zip_longest(*columns) for piece in row if piece]
    assert flat(document(tmp_path, [(50, 760, title), *pieces])) == " ".join([title, *texts])


def test_a_stamp_along_the_side_is_left_out(tmp_path):
    canvas, bodies = Canvas(str(tmp_path / "a.pdf")), [wrapped(MEITNER, 16), wrapped(CURIE, 16)]
    for body in bodies:
        for piece in lines(body):
            canvas.drawString(*piece)
        canvas.rotate(90)
        canvas.drawString(300, -20, "Downloaded from the library")
        canvas.showPage()
    canvas.save()
    assert flat(read(tmp_path / "a.pdf")[0]) == f"{MEITNER} {CURIE}"


def test_a_table_is_read_across(tmp_path):
    rows = [(f"{name} (physicist and teacher)", f"born in the city of {name}ville") for name in "ABCDEF"]
    pieces = [(60 + 250 * n, 760 - 14 * r, cell) for r, row in enumerate(rows) for n, cell in enumerate(row)]
    assert document(tmp_path, pieces).text == "".join(f"{left} {right}\n" for left, right in rows)


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("Rolls-", "Royce", "Rolls-Royce"),
        ("univer-", "sity", "university"),
        ("COVID-", "19", "COVID-19"),
        ("INTER-", "NATIONAL", "INTERNATIONAL"),
        ("German-", "born", "German-born"),
        ("Mc-", "Donald", "McDonald"),
        ("Stratford-upon-", "Avon", "Stratford-upon-Avon"),
        ("x-", "ray, or an x-ray", "x-ray, or an x-ray"),
    ],
)
def test_a_word_keeps_only_its_own_hyphen_across_lines_and_pages(tmp_path, first, second, word):
    texts = [f"She wrote of {first}", f"{second} at length."]
    assert flat(document(tmp_path, lines(texts))) == f"She wrote of {word} at length."
    assert flat(document(tmp_path, lines(texts[:1]), lines(texts[1:]))) == f"She wrote of {word} at length."
