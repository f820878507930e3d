import pytest

from support import EX, Kb

TURTLE = """
ex:State rdfs:label "state of the United States" .
ex:GeorgiaState rdfs:label "Georgia" ; a ex:State ; ex:in ex:US ; schema:description "state of the United States" .
ex:GeorgiaCountry rdfs:label "Georgia" ; a schema:Country ; schema:description "country in the Caucasus" .
ex:US rdfs:label "United States" ; skos:altLabel "U.S." ; a schema:Country .
ex:Atlanta rdfs:label "Atlanta" ; a schema:City ; ex:in ex:GeorgiaState .
ex:Tbilisi rdfs:label "Tbilisi" ; a schema:City ; ex:in ex:GeorgiaCountry .
ex:Rome rdfs:label "Rome" ; a schema:City ; ex:in ex:Italy .
ex:Italy rdfs:label "Italy" ; a schema:Country .
ex:Poland rdfs:label "Poland" ; a schema:Country .
ex:Krakow rdfs:label "Kraków" ; a schema:City ; ex:in ex:Poland .
ex:Curie rdfs:label "Marie Curie" ; a schema:Person .
ex:Pierre rdfs:label "Pierre Curie" ; a schema:Person .
ex:WHO rdfs:label "World Health Organization" ; a schema:Organization .
ex:Beatles rdfs:label "The Beatles" ; a ex:Band .
ex:Aspirin rdfs:label "aspirin" ; a ex:Drug .
ex:Bayer rdfs:label "Bayer" ; a ex:Company .
ex:Actor rdfs:label "Don Johnson" ; a schema:Person ; schema:description "American actor and singer" .
ex:Jaws rdfs:label "Jaws" ; a schema:Movie .
"""


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return Kb(tmp_path_factory.mktemp("kb"), TURTLE)


def links(kb, text, **options):
    """(surface, entity) for each mention: a KB entity's local name, or a new entity's IRI."""
    mentions = [m for row in kb.link(text, **options).to_pylist() for m in row["mentions"]]
    return [(text[slice(*m["span"])], m["entity"].removeprefix(EX)) for m in mentions]


@pytest.mark.parametrize(
    ("text", "surface", "entity"),
    [
        ("Atlanta is the capital of Georgia.", "Georgia", "GeorgiaState"),
        ("Tbilisi is the capital of Georgia.", "Georgia", "GeorgiaCountry"),
        ("She left Krakow for Italy.", "Krakow", "Krakow"),
        ("MARIE CURIE VISITS ITALY", "MARIE CURIE", "Curie"),
        ("Marie Curie's trip took her to Italy.", "Marie Curie", "Curie"),
        ("In Rome the Beatles played twice.", "Beatles", "Beatles"),
        ("Marie Curie was a Polish physicist.", "Polish", "Poland"),
        ("Bayer began to sell aspirin in 1899.", "aspirin", "Aspirin"),
        ("The World Health Organization (WHO) met. Later the WHO praised Italy.", "WHO", "WHO"),
        ("Marie Curie was a physicist. Curie grew up in Poland.", "Curie", "Curie"),
        ("Marie Curie was a physicist. She grew up in Poland.", "She", "Curie"),
        ("Jaws is a 1975 thriller film. The film was a hit in Italy.", "The film", "Jaws"),
    ],
)
def test_a_mention_is_linked_by_its_context(kb, text, surface, entity):
    assert dict(links(kb, text))[surface] == entity


def test_a_namesake_in_another_country_is_not_linked(kb):
    assert dict(links(kb, "They drove from Atlanta to Rome, Georgia.")).get("Rome") != "Rome"
    assert dict(links(kb, "They flew from Atlanta to Rome, Italy."))["Rome"] == "Rome"


def test_a_name_inside_a_longer_one_is_not_linked(kb):
    found = dict(links(kb, "Marie Curie wrote to the Bank of Italy."))
    assert "Italy" not in found and found["Bank of Italy"].startswith("urn:new:")


def test_the_title_is_the_topic(kb):
    text = "Maria Salomea Curie was a physicist. Pierre Curie taught in Paris. She was born in Poland."
    assert dict(links(kb, text, title="Marie Curie"))["She"] == "Curie"


def test_a_pronoun_cites_the_name_that_it_stands_for(kb):
    text = "Marie Curie was a physicist. She grew up in Poland."
    pronoun = kb.link(text).to_pylist()[0]["mentions"][0]
    assert text[slice(*pronoun["antecedent"])] == "Marie Curie"


def new_entity(kb, *texts):
    return [next(m["entity"] for m in row["mentions"] if m["lot"] is None) for row in kb.link(*texts).to_pylist()]


def test_a_new_entity_has_one_iri_in_every_document(kb):
    first, second = new_entity(kb, "Rosalind Franklin visited Italy.", "In Poland they met Rosalind Franklin.")
    assert first == second == new_entity(kb, "Rome welcomed Rosalind Franklin.")[0]


@pytest.mark.parametrize("name", ["John Smith", "Mr. Darwin"])
def test_a_common_name_or_bare_surname_is_not_merged_across_documents(kb, name):
    first, second = new_entity(kb, f"Yesterday {name} visited Italy.", f"In Poland they met {name}.")
    assert first != second


@pytest.mark.parametrize(
    ("title", "text", "is_linked"),
    [
        ("Don Johnson (baseball)", "Don Johnson was an American second baseman from Atlanta.", False),
        ("Don Johnson (actor)", "Don Johnson is an American who lives in Atlanta.", True),
        ("Don Johnson (born 1949)", "Don Johnson is an American actor from Atlanta.", True),
    ],
)
def test_a_title_s_qualifier_has_to_fit_the_namesake_in_the_kb(kb, title, text, is_linked):
    assert (("Don Johnson", "Actor") in links(kb, text, title=title)) == is_linked


def test_a_ticker_is_no_entity(kb):
    assert "BAYN" not in dict(links(kb, "Bayer (FWB: BAYN) opened in Rome."))


def test_one_word_of_a_title_is_not_linked_in_its_place(kb):
    found = links(kb, "Bayer (Liz) Hanson is a politician from Atlanta.", title="Bayer Hanson")
    assert "Bayer" not in dict(found).values()


@pytest.mark.parametrize("aside", ["", " (1859-1906)"])
@pytest.mark.parametrize(("noun", "owner"), [("wife", "Pierre"), ("brother", None)])
def test_a_possessive_after_another_person_is_not_the_topic_s(kb, noun, owner, aside):
    text = f"Don Johnson is an American actor. He met Pierre Curie{aside} and his {noun} Ann Roe in Rome."
    assert dict(links(kb, text, title="Don Johnson")).get("his") == owner


@pytest.mark.parametrize(
    "aside",
    [
        " (born Maria Sklodowska)",
        " (formerly Maria Sklodowska)",
        " (often abbreviated as Maria Sklodowska)",
        ", also known as Maria Sklodowska,",
    ],
)
def test_another_name_of_a_person_is_that_person(kb, aside):
    assert dict(links(kb, f"Marie Curie{aside} lived in Rome."))["Maria Sklodowska"] == "Curie"


@pytest.mark.parametrize(
    ("text", "junk"),
    [
        ("Bayer set up a joint stock venture (JSV) in Rome.", "JSV"),
        ("Bayer (German: Bayer Farbenwerke) opened in Rome.", "Bayer Farbenwerke"),
        ("Marie Curie met the Landgrave in Rome.", "Landgrave"),
        ("Marie Curie is the Founder of Radium Works in Rome.", "Founder of Radium Works"),
    ],
)
def test_a_common_noun_or_an_office_is_no_entity(kb, text, junk):
    assert junk not in dict(links(kb, text))


@pytest.mark.parametrize(
    "spellings",
    [
        ["Rosalind Franklin", "Dr. Rosalind E. Franklin", "ROSALIND FRANKLIN"],
        ["Acme Robotics", "Acme Robotics Ltd.", "Acme Robotics Limited"],
    ],
)
def test_the_spellings_of_a_name_have_one_iri(kb, spellings):
    assert len(set(new_entity(kb, *(f"Last year {name} moved to Italy." for name in spellings)))) == 1


def test_a_company_and_a_film_of_one_name_are_two(kb):
    assert len(set(new_entity(kb, "Red Kite is a company in Italy.", "Red Kite is a film set in Italy."))) == 2


@pytest.mark.parametrize("name", ["eBay", "3M", "iPhone"])
def test_a_name_need_not_start_with_a_capital(tmp_path, kb, name):
    known = Kb(tmp_path, f'ex:It rdfs:label "{name}" ; a ex:Company .')
    assert known.mentions(f"{name} has reached Italy.")[name] == "It"
    assert name == "3M" or kb.mentions(f"{name} has reached Italy.")[name].startswith("urn:new:")


@pytest.mark.parametrize("title", ["curie-2", "Curie Wins Second Prize", "Curie wins a second prize"])
def test_a_headline_or_a_slug_is_no_entity(kb, title):
    found = kb.mentions("Marie Curie, a chemist, was honoured in Italy. She was born in Poland.", title=title)
    assert set(found.values()) <= {"Curie", "Italy", "Poland"} and found["She"] == "Curie"


@pytest.mark.parametrize(
    ("text", "anaphor", "entity"),
    [
        ("Don Johnson is an actor. He sings. Pierre Curie was a physicist. Later he died in Rome.", "he", "Pierre"),
        ("Don Johnson is an actor. He sings. His friend Pierre Curie taught. Later he died in Rome.", "he", "Pierre"),
        ("Don Johnson is an actor. He met Marie Curie. She grew up in Poland.", "She", "Curie"),
        ("Don Johnson met Pierre Curie, who taught in Rome.", "who", "Pierre"),
        ("Bayer grew. The firm opened in Rome.", "The firm", "Bayer"),
        ('"We have opened in Rome," Bayer said.', "We", "Bayer"),
        ('"I was born in Poland," said Marie Curie.', "I", "Curie"),
        ("Bayer paid for the study. We met in Rome.", "We", None),
    ],
)
def test_an_anaphor_goes_to_the_one_who_is_spoken_of(kb, text, anaphor, entity):
    assert kb.mentions(text, title="Don Johnson").get(anaphor) == entity


@pytest.mark.parametrize(("setting", "count"), [(True, 2), (False, 0), (["Person"], 1)])
def test_only_the_wanted_classes_are_minted(tmp_path, setting, count):
    found = Kb(tmp_path, TURTLE, new_entities=setting).mentions("Rosalind Franklin joined Acme Robotics Ltd. in Italy.")
    assert sum(iri.startswith("urn:new:") for iri in found.values()) == count


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('Edith Caroline "Edie" Varley (born 4 May 1970) left Lisbon.', ['Edith Caroline "Edie" Varley', "Lisbon"]),
        ("Ann Vogel, KCVO (born 4 May 1921) left Lisbon.", ["Ann Vogel", "Lisbon"]),
        ("Ann Vogel became Managing Director in Lisbon.", ["Ann Vogel", "Lisbon"]),
        ("Overend was in Lisbon. Construction began in Porto.", ["Overend", "Lisbon", "Porto"]),
    ],
)
def test_a_name_is_whole_and_honours_and_posts_are_none(tmp_path, text, names):
    assert list(Kb(tmp_path, 'ex:a rdfs:label "Zed" .').mentions(text)) == names


def test_a_ticker_is_its_company(tmp_path):
    found = Kb(tmp_path, 'ex:a rdfs:label "Zed" .').mentions("Brightwell Biofuel Inc. ('BWBX') is based in Lisbon.")
    assert found["BWBX"] == found["Brightwell Biofuel Inc."]
