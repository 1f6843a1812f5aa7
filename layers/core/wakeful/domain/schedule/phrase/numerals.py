"""Numbers and ordinals in words, as rows of the lexicon."""

from collections.abc import Iterator

_ENGLISH = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_ENGLISH_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ENGLISH_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ENGLISH_ORDINALS |= {"nine": "ninth", "twelve": "twelfth", "twenty": "twentieth", "thirty": "thirtieth"}
_GERMAN = (
    *("null", "eins", "zwei", "drei", "vier", "fuenf", "sechs", "sieben", "acht", "neun", "zehn", "elf"),
    *("zwoelf", "dreizehn", "vierzehn", "fuenfzehn", "sechzehn", "siebzehn", "achtzehn", "neunzehn"),
)
_GERMAN_TENS = ("zwanzig", "dreissig", "vierzig", "fuenfzig", "sechzig", "siebzig", "achtzig", "neunzig")
_GERMAN_STEMS = {1: "erst", 3: "dritt", 7: "siebt", 8: "acht"}
_DAYS_OF_A_MONTH = range(1, 32)


def english_numerals() -> Iterator[tuple[str, str]]:
    for value in range(100):
        tens, ones = divmod(value, 10)
        last = _ENGLISH[value] if tens < 2 else _ENGLISH[ones] if ones else _ENGLISH_TENS[tens - 2]
        for first in (
            [f"{_ENGLISH_TENS[tens - 2]} {dash}" for dash in ("", "- ")] if tens > 1 and ones else [""]
        ):
            yield f"N{value}", first + last
            # Alone, "second" is a unit until its neighbours say otherwise.
            if value in _DAYS_OF_A_MONTH and value != 2:
                yield f"O{value}", first + _ENGLISH_ORDINALS.get(last, f"{last}th")


def german_numerals() -> Iterator[tuple[str, str]]:
    for value in range(100):
        tens, ones = divmod(value, 10)
        first = f"{'ein' if ones == 1 else _GERMAN[ones]}und" if ones else ""
        word = _GERMAN[value] if tens < 2 else first + _GERMAN_TENS[tens - 2]
        yield f"N{value}", word
        if value in _DAYS_OF_A_MONTH:
            stem = _GERMAN_STEMS.get(value, word + ("t" if tens < 2 else "st"))
            yield f"O{value}", f"{stem}e|{stem}en|{stem}er|{stem}es"
        if 2 <= value <= 12:
            yield f"N{value}.5", f"{word}einhalb"
            yield f"N{value} times", f"{word}mal"
            yield f"every N{value} U3600", f"{word}stuendlich|{value} - stuendlich"
