import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgpop.dates import find_dates, parse_date


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("on the 3rd of March, 1950.", [("3rd of March, 1950", "1950-03-03")]),
        ("(Sept. 1, 1815 – 1852)", [("Sept. 1, 1815", "1815-09-01"), ("1852", "1852")]),
        ("in May 1990", [("May 1990", "1990")]),
        ("03/04/1950 and 25/04/1950", [("03/04/1950", "1950"), ("25/04/1950", "1950-04-25")]),
        ("31 February 1950", [("31 February 1950", "1950")]),
        ("$1999, 1,1999, 1999.5, 1990s, 21999 or 1999%", []),
    ],
)
def test_a_date_is_no_more_precise_than_its_text(text, found):
    assert [(text[start:end], value) for start, end, value in find_dates(text, english=True)] == found


def test_month_names_are_read_in_english_only():
    assert [value for *_, value in find_dates("am 3. April 1950, 25.04.1951", english=False)] == ["1950", "1951-04-25"]


@given(
    st.dates(datetime.date(1000, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y", "%a, %d %b %Y 10:00:00 GMT", "%d.%m.%Y", "%Y/%m/%d 00:00"]
    ),
)
def test_any_day_is_read_back(day, layout):
    assert parse_date(day.strftime(layout), "dmy") == day.isoformat()
