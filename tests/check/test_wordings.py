import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgpop.check.wordings import template_of, word
from kgpop.link.schema import Description, Role, kind_named


def claims(label, comment="", domain="", range_=""):
    roles = (Role([name], [kind_named(name)]) if name else Role() for name in (domain, range_))
    return [claim.format(subject="S", object="O") for claim in word(Description("", label, comment, *roles)).claims]


@pytest.mark.parametrize(
    ("label", "claim"),
    [
        ("place of birth", "O is the place of birth of S."),
        ("birthPlace", "O is the birth place of S."),
        ("DATE_OF_DEATH", "O is the date of death of S."),
        ("hq_location", "O is the hq location of S."),
        ("hasCEO", "O is the CEO of S."),
        ("has_parent", "O is the parent of S."),
        ("alma mater", "O is the alma mater of S."),
        ("founders", "O is the founder of S."),
        ("country of citizenship", "S's country of citizenship is O."),
        ("founded by", "S is founded by O."),
        ("year-founded", "S was founded in O."),
        ("worksFor", "S works for O."),
        ("treats", "S treats O."),
        ("is part of", "S is part of O."),
        ("employee of", "S is an employee of O."),
        ("member of sports team", "S is a member of the sports team O."),
        ("award received", "S received the award O."),
    ],
)
def test_a_label_becomes_a_sentence(label, claim):
    assert template_of(label).format(subject="S", object="O") == claim


def test_the_range_tells_a_verb_from_a_plural():
    assert claims("coaches", "", "person", "team")[0] == "S coaches O."
    assert claims("coaches", "", "team", "person")[0] == "O is the coach of S."


@pytest.mark.parametrize(
    ("comment", "domain", "range_", "claim"),
    [
        ("The town where a person is buried.", "person", "place", "S is buried in O."),
        ("A college where this person taught", "person", "", "S taught at O."),
        ("Organizations that the person works for.", "person", "organisation", "S works for O."),
        ("A firm that audits an organization (by law). It may change.", "organisation", "", "O audits S."),
        ("Someone to whom a person is engaged.", "person", "person", "S is engaged to O."),
        ("Someone whom a person replaced in an office.", "person", "person", "S replaced O in an office."),
        ("A ship's captain, e.g. on a voyage", "ship", "", "O is S's captain."),
        ("Links a drug to a disease it treats", "drug", "disease", "S treats O."),
        ("The person advises the company.", "person", "company", "S advises O."),
        ("A person who advises a company", "person", "company", "S advises O."),
        ("A company that this company bought", "company", "company", "S bought O."),
    ],
)
def test_a_comment_gives_a_second_claim(comment, domain, range_, claim):
    assert claims("tie", comment, domain, range_)[1] == claim


WORDS = st.sampled_from("a the this person of by that who where it has , . ( ) { } {subject} 's owns made \\1".split())


@given(*[st.lists(WORDS, max_size=9).map(" ".join) | st.text(max_size=12)] * 2, st.sampled_from(["", "person"]))
def test_every_claim_has_each_slot_once(label, comment, domain):
    for claim in word(Description("", label, comment, Role([domain] * bool(domain)))).claims:
        assert claim.count("{subject}") == claim.count("{object}") == 1 and claim.count("{") == 2
