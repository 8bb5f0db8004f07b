"""The console's languages. English is in the templates, and each other one in a .po file."""

import gettext
import io
from pathlib import Path

from babel.messages import mofile, pofile

# Each locale, with its tag in HTML.
LANGUAGES = {"en": "en", "zh_CN": "zh-Hans"}


def choose(wanted: str) -> str:
    """From a list such as Accept-Language, which browsers send in order of preference."""
    by_code = {locale[:2]: locale for locale in LANGUAGES}
    codes = (each.strip().lower()[:2] for each in wanted.split(","))
    return next((by_code[code] for code in codes if code in by_code), "en")


def translations(locale: str) -> gettext.NullTranslations:
    if locale == "en":
        return gettext.NullTranslations()
    compiled = io.BytesIO()
    with Path(__file__).with_name(f"{locale}.po").open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))
