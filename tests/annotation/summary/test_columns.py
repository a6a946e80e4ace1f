from datetime import date

import pytest

from annotation.accounts.roles import OPERATOR
from annotation.labelling.browsing import Wanted, browse
from annotation.summary.columns import Columns, Filters, columns_of
from annotation.summary.dates import read_dates
from rncrf.errors import RncrfError
from tests.annotation.summary.conftest import said


def columns(**cells):
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    return Columns(range(1, len(rows) + 1), rows)


def binned(values, **options):
    bins = columns(value=values)["value"].bins(options.pop("order", None), **options)
    return [bins.names[code] for code in bins.of_row[1:]]


@pytest.mark.parametrize(
    "written",
    [
        *("2018-07-03", "2018/07/03", "2018-07-03T23:30:00-08:00", "2018-07-03 09:15:00.5Z"),
        *("3-Jul-18", "July 3, 2018", "3rd of July 2018", "Tuesday, July 3, 2018 at 9:15 PM"),
        *("Tue Jul 03 10:00:00 +0000 2018", "Reviewed in the United States on July 3, 2018"),
        *("3 de julio de 2018", "3. Juli 2018", "20180703", "1530612000", "1530612000000"),
    ],
)
def test_dates_are_read_as_people_write_them(written):
    found = read_dates("date", ["", written], None)
    assert (found.days, found.doubt) == ([None, date(2018, 7, 3)], None)


@pytest.mark.parametrize(
    "values",
    [["1", "5"], ["4.5", "3.5"], ["2018"], ["May", "June"], ["1530612000"], ["4/5", "3/5"]],
)
def test_ratings_names_and_ids_are_not_dates(values):
    assert read_dates("rating", values, None) is None


def test_one_clear_date_settles_the_order_of_the_others_but_never_of_iso_dates():
    assert binned(["03/04/2024", "25/04/2024", "2024-04-05"])[::2] == ["2024-04-03", "2024-04-05"]
    assert binned(["03/04/2024", "03/25/2024"], order="day-first")[0] == "2024-03-04"


def test_dates_that_could_be_either_are_named_until_the_order_is_given():
    with pytest.raises(RncrfError, match=r'"03/04/2024" .* could be 2024-04-03 or 2024-03-04\.'):
        binned(["03/04/2024", "05/04/2024"])
    with pytest.raises(RncrfError, match='it has both "25/04/2024" and "04/26/2024"'):
        binned(["03/04/2024", "25/04/2024", "04/26/2024"])
    assert binned(["03/04/2024"], order="day-first") == ["2024-04-03"]
    assert binned(["03/04/2024"], order="month-first") == ["2024-03-04"]


@pytest.mark.parametrize(
    "form",
    [
        *("Wed {}", "{} - 10:30", "10:30 {}", "Mi., {} um 10:30 Uhr", "{} 10h30", "mar. {}"),
        *("{}, 9:15 PM", "{} (Wednesday)", "Posted on {}", "{}T10:30:00Z", "{} 10.30"),
    ],
)
@pytest.mark.parametrize("mark", "/.-")
def test_a_weekday_or_a_time_does_not_change_the_order(form, mark):
    unclear, clear = (form.format(one.replace("/", mark)) for one in ("03/04/2024", "25/04/2024"))
    assert binned([unclear, clear]) == ["2024-04-03", "2024-04-25"]
    assert binned([unclear], order="day-first") == ["2024-04-03"]
    with pytest.raises(RncrfError, match="could be"):
        binned([unclear])


def test_a_short_year_may_come_first():
    values = ["24-03-25", "24-04-03"]
    with pytest.raises(RncrfError, match="`--dates day-first` or `--dates year-first`"):
        binned(values, order="month-first")
    assert binned(values, order="year-first") == ["2024-03-25", "2024-04-03"]
    assert binned(values, order="day-first", period="year") == ["2025", "2003"]
    assert binned(["99-03-25", "01-04-03"], period="year") == ["1999", "2001"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("app", ["4.10.12", "4.11.13", "5.13.21"]),
        ("reviewCreatedVersion", ["10.11.12", "2024.1.5"]),
        ("version", ["4.1", "4.10"]),
        ("app", ["v4.10.12", "v4.11.13"]),
        ("product_id", [*map(str, range(1000, 1020))]),
        ("storeNumber", [*map(str, range(20))]),
        ("shop", [f"{number:05}" for number in range(20)]),
        ("thread", ["12345678901234567", "12345678901234568"]),
    ],
)
def test_versions_and_ids_are_compared_one_by_one(name, values):
    found = columns(**{name: values})
    assert found[name].bins(None).names == ["", *values]
    assert found.matching_ids(Filters({name: values[:1]})) == (1,)


def test_a_number_is_the_same_however_it_is_written():
    found = columns(rating=["5.0", "1,5", "5", "2"], price=["1,250", "3", "1250", "12.5"])
    assert binned(["5.0", "1,5", "5", "2"]) == ["5", "1,5", "5", "2"]
    assert found["rating"].choices(10) == ["1,5", "2", "5"]
    assert found.matching_ids(Filters({"rating": ["5"]})) == (1, 3)
    assert found.matching_ids(Filters({"rating": ["1..2"]})) == (2, 4)
    assert found.matching_ids(Filters({"rating": ["1.5", "4,5.."]})) == (1, 2, 3)
    assert found.matching_ids(Filters({"price": ["1000.."]})) == (1, 3)


def test_the_period_fits_the_range_of_the_dates():
    assert binned(["2024-01-03", "2024-04-04", ""]) == ["2024-01-01", "2024-04-01", ""]
    assert binned(["2023-01-03", "2024-04-04"]) == ["2023-01", "2024-04"]
    assert binned(["2023-01-03", "2024-04-04"], period="quarter") == ["2023Q1", "2024Q2"]


def test_few_numbers_come_in_order_and_many_in_ranges():
    assert columns(stars=["10", "9", "", "2"])["stars"].bins(None).names == ["2", "9", "10", ""]
    assert binned([*map(str, range(1, 21))])[::4] == ["1..4", "5..8", "9..12", "13..16", "17..20"]


def test_filters_take_values_and_ranges_and_all_must_hold():
    found = columns(
        product=["Dot ", "Show", "Dot", "a..b"],
        stars=["1", "2", "5", "3"],
        day=["1-Jul-18", "2-Jul-18", "3-Jul-18", ""],
    )

    def rows(**values):
        return found.matching_ids(Filters(values))

    assert rows() is None
    assert rows(product=["Dot"]) == (1, 3)
    assert rows(product=["a..b", "Show"]) == (2, 4)
    assert rows(product=["Dot"], stars=["2.."]) == (3,)
    assert rows(day=["..2018-07-02"]) == (1, 2)
    with pytest.raises(RncrfError, match=r'"1\.\.x" is not a range of "stars"'):
        rows(stars=["1..x"])
    with pytest.raises(RncrfError, match=r'no column "price".*"product", "stars", "day"'):
        rows(price=["1"])


@pytest.mark.parametrize("words", ["", "sound"])
def test_sentences_are_filtered_by_the_same_columns(shop, words):
    shop.add(said("sound", "good", "positive", product="Dot"))
    shop.add(said("sound", "thin", "negative", product="Show"), "The sound has no row.")
    rows = columns_of(*shop.place, OPERATOR).matching_ids(Filters({"product": ["Show"]}))
    found = browse(*shop.place, OPERATOR, Wanted(words, rows=rows)).sentences
    assert [one.sentence.text for one in found] == ["The sound was thin."]
