"""Turn an article of PubMed's XML into a record."""

import re
from typing import Any

from kgpop.corpus.markup import paragraphs

ARTICLES = ("PubmedArticle", "PubmedBookArticle")


def record(article: Any) -> dict[str, Any]:
    """An article without an abstract has its title for its text."""
    own = article.find("MedlineCitation/Article") if article.tag == "PubmedArticle" else article[0]
    title = _text(own.find("ArticleTitle")) or _text(own.find("Book/BookTitle"))
    text = paragraphs(map(_text, own.iterfind("Abstract/AbstractText")))
    doi = article.findtext("*/ArticleIdList/ArticleId[@IdType='doi']")
    return {
        "id": article.findtext("*/PMID"),
        "title": title if text else "",
        "text": text or title,
        "date": _date(own.find(".//PubDate")),
        "url": doi and f"https://doi.org/{doi.strip()}",
    }


def _text(element: Any) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _date(date: Any) -> str | None:
    """A month may be a number or a name, and an issue may be of a season or of several months."""
    if date is None:
        return None
    year, month, day = (date.findtext(part, "").strip() for part in ("Year", "Month", "Day"))
    if year and month and day:
        return f"{year}-{month}-{day}" if month.isdecimal() else f"{day} {month} {year}"
    return year or next(iter(re.findall(r"\d{4}", date.findtext("MedlineDate", ""))), None)
