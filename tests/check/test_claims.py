from scipy.special import expit

from kgpop.check.claims import question
from kgpop.check.entailment import entailment_odds
from kgpop.check.wordings import template_of
from kgpop.models.device import Device
from kgpop.settings import Settings


def entailments(questions):
    return expit(entailment_odds(questions, Settings().checker, Device.choose()))


def cited(text, subject, object, name=None):
    spans = {
        f"{side}_span": [10 + text.index(word), 10 + text.index(word) + len(word)]
        for side, word in (("subject", subject), ("object", object))
    }
    return spans | {
        "text": text,
        "start": 10,
        "names": [name, None],
        "subject_antecedent": name and [0, 3],
        "object_antecedent": None,
    }


def test_a_pronoun_gives_way_to_its_name_and_asides_are_left_out():
    asked = question(
        cited("His home (since 1900) was\r\nin {object} Rome [1].", "His", "Rome", "Leo"), "{subject} in {object}"
    )
    assert asked == ("Leo's home was in {object} Rome.", "Leo in Rome")


def test_the_checker_tells_what_is_stated_from_what_is_only_likely():
    texts = ["Ida Roe died at home in Ghent in 1950.", "Ida Roe lived and wrote in Ghent for years."]
    questions = [question(cited(text, "Ida Roe", "Ghent"), template_of("place of death")) for text in texts]
    stated, likely = entailments(questions)
    assert stated > 0.9 and likely < 0.2


def test_a_later_member_of_a_list_is_not_claimed_to_be_the_only_one():
    text, template = "Acme was founded by Ann and her son Bob.", template_of("founder")
    claims = [question(cited(text, "Acme", name), template).claim for name in ("Ann", "Bob")]
    assert claims == ["Ann is the founder of Acme.", "Bob is one founder of Acme."]


def test_the_checker_is_told_what_a_demonym_stands_for():
    sentence = cited("Ida Roe is an American soccer player.", "Ida Roe", "American")
    asked = question(sentence | {"names": [None, "United States of America"]}, template_of("country of citizenship"))
    assert asked.premise == "Ida Roe is an American (United States of America) soccer player."
    assert entailments([asked])[0] > 0.75
