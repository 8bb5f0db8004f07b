"""Amounts of money: exact text on the wire, whole minor units everywhere else."""

import re
import unicodedata
from decimal import Decimal

from linger.money.v1.money_pb2 import Money
from linger_runtime.fields import faulty, quote

Amount = Money | Decimal | int | str

# ISO 4217's minor units, for the currencies that do not have two.
_DECIMALS = {
    code: decimals
    for decimals, codes in {
        0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
        3: "BHD IQD JOD KWD LYD OMR TND",
        4: "CLF UYW",
    }.items()
    for code in codes.split()
}
_AMOUNT = re.compile(r"([0-9]{1,12})(?:\.([0-9]+))?\s*([A-Za-z]{3})?")


def as_money(amount: Amount | None) -> Money | None:
    if amount is None or isinstance(amount, Money):
        return amount
    return Money(amount=f"{amount:f}" if isinstance(amount, Decimal) else str(amount))


def to_minor(money: Money, currency: str, field: str) -> int:
    """Read "60", "60.5" or "60.50 CNY". Anything that could mean two amounts is refused."""
    amount = unicodedata.normalize("NFKC", money.amount[:100]).strip()
    match = _AMOUNT.fullmatch(amount)
    if match is None:
        raise faulty(field, f"is {quote(money.amount)}, {_fault_of(amount)}.")
    whole, fraction, suffix = match.groups("")
    for given in (money.currency.strip(), suffix):
        if given.upper() not in ("", currency):
            raise faulty(field, f"is in {quote(given)}, but this platform uses {currency}.")
    decimals = _DECIMALS.get(currency, 2)
    if len(fraction) > decimals:
        raise faulty(field, f"is {quote(amount)}, but {currency} has {decimals} decimal places.")
    return int(whole + fraction.ljust(decimals, "0"))


def from_minor(minor: int, currency: str) -> Money:
    decimals = _DECIMALS.get(currency, 2)
    whole, fraction = divmod(minor, 10**decimals)
    amount = f"{whole}.{fraction:0{decimals}}" if decimals else str(whole)
    return Money(amount=amount, currency=currency)


def _fault_of(amount: str) -> str:
    if amount.startswith(("-", "−")):
        return "but may not be negative"
    if "," in amount:
        return "which is ambiguous: use a point for decimals, and no separator for thousands"
    return "but must be a plain number such as 60 or 60.50, with at most 12 digits before the point"
