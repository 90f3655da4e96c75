import pytest

from graphwright.extraction.spans import names_in, things_in
from graphwright.prompts.words import DATE, date_in


@pytest.mark.parametrize(
    ("sentence", "offered", "withheld"),
    [
        ("Ann was born in the US.", "US", "US."),
        ("She left us for the WHO.", "WHO", "us"),
        ("It sells in the U.S., where Bo Ek is the head of Acme.", "U.S.", "U.S., where Bo Ek is the head of Acme"),
        ("Bo played for Leith F.C.", "Leith F.C.", "Leith F.C"),
        ("Acme Inc. hired Ann.", "Acme Inc.", "Ann."),
        ("Ann found (307) Nike in May.", "(307) Nike", "307) Nike"),
        ("He led the 3rd Royal Tank Corps Signal Troop.", "3rd Royal Tank Corps Signal Troop", "3rd"),
        ("Bo left Kestrel Labs Group based in Oslo.", "Kestrel Labs Group", "Kestrel Labs Group based in Oslo"),
        ("She heads the Office of Farms, Woods, and Fish.", "Office of Farms, Woods, and Fish", "Office of"),
        ("Ann won the Boston Marathon 2019 easily.", "Boston Marathon", "the Boston"),
        ("IT IS NOT FOR SALE.", "SALE", "NOT"),
    ],
)
def test_names_are_offered_whole_and_within_one_clause(sentence, offered, withheld):
    things = set(things_in(sentence))
    assert offered in things
    assert withheld not in things


def test_a_range_is_two_dates():
    assert [date_in(each) for each in DATE.finditer("18/11/1973-20/12/1980")] == ["1973-11-18", "1980-12-20"]


def test_an_acronym_that_spells_a_function_word_is_a_name():
    assert names_in("The WHO wrote to US Steel.") == ["WHO", "US Steel"]


@pytest.mark.parametrize("written", ["July 14,1901", "14 July 1901", "7/14/1901", "14.07.1901", "07-14-1901"])
def test_one_day_however_it_is_written(written):
    assert date_in(DATE.fullmatch(written)) == "1901-07-14"


@pytest.mark.parametrize(
    "text",
    [
        "7/4/1901",
        "13/14/1901",
        "10.1.14.2000",
        "1.14.2000.3",
        "13/12/0005",
        "the 1973-74 season",
        "Novartis 2020",
        "Marathon 2019",
        "45 Junior 2001",
    ],
)
def test_what_names_no_one_day_is_no_date(text):
    assert not DATE.search(text)
