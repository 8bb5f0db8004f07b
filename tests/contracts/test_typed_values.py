"""Durations, amounts and skills, as people type them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linger.money.v1.money_pb2 import Money
from linger_agent.durations import parse_seconds
from linger_api import Reason, money, skills
from tests.support.stories import refused


@pytest.mark.parametrize("text", ["90m", "90 min", "1.5H", "1h30m", "５４００ｓ", "90分钟"])
def test_a_duration_may_be_typed_in_many_ways(text):
    assert parse_seconds(text) == 5400


@pytest.mark.parametrize("text", ["15", "", "-5m", "1,5h", "2 months", "m"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(ValueError, match=repr(text)):
        parse_seconds(text)


@pytest.mark.parametrize("text", ["60.5", "60.50", " 60.50 cny", "６０．５"])
def test_an_amount_may_be_typed_in_many_ways(text):
    assert money.to_minor(Money(amount=text), "CNY", "price") == 6050


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("-1", "negative"),
        ("1,000", "ambiguous"),
        ("1.005", "2 decimal places"),
        ("1e3", "plain number"),
        ("5 USD", "uses CNY"),
    ],
)
def test_a_doubtful_amount_is_refused(text, cause):
    with refused(Reason.INVALID_INPUT, cause):
        money.to_minor(Money(amount=text), "CNY", "price")


@given(st.integers(0, 10**12 - 1), st.sampled_from(["CNY", "JPY", "KWD"]))
def test_an_amount_reads_back_exactly(minor, currency):
    assert money.to_minor(money.from_minor(minor, currency), currency, "price") == minor


@given(st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=3), max_size=5))
def test_folded_skills_stay_as_they_are(typed):
    folded = skills.fold(typed)

    assert skills.fold(folded) == folded
