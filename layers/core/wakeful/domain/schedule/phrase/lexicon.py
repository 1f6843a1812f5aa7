"""English and German words, each with the symbols that the grammar reads in its place.

Symbols with a value: N3 a number, O3 an ordinal (O-1 the last), W0 a weekday from Monday, M1 a month,
U60 a unit in seconds, R1 a day counted from today, C9:30 a clock time, and Pnight a part of the day.
Umlauts are written as ae, oe and ue.
"""

from collections.abc import Iterator

from wakeful.domain.schedule.phrase.numerals import english_numerals, german_numerals
from wakeful.domain.schedule.words import MONTHS

Lexicon = dict[tuple[str, ...], tuple[str, ...]]

_ENGLISH = {
    "": "the|please|exactly|sharp|onward|onwards|local time|my time",
    "every": "every|each|per|every single",
    "every O2": "every other|alternate|on alternate",
    "and": "and|&|+|,|;|/",
    "-": "-",
    "at": "at|@",
    "on": "on",
    "in": "in|during",
    "after": "after",
    "of": "of",
    "to": "to",
    "before": "before",
    "through": "through|thru",
    "until": "until|till|til|ending|ending on|up to",
    "from": "from|starting|starting from|beginning|beginning from|as of",
    "from now": "from now on",
    "between": "between",
    "for": "for|for the next",
    "for a U3600": "for the next hour",
    "except": "except|except for|excluding|but|but not|not|skip|skipping",
    "holidays": "holidays|public holidays|bank holidays",
    "next": "next",
    "this": "this|coming|this coming",
    "later": "from now|later|time",
    "now": "now|right now|immediately|right away",
    "sametime": "same time|at the same time|at this time|this time",
    "manual": "on demand|manual|manually",
    "once": "once|one time",
    "N2 times": "twice",
    "times": "times|x",
    "a": "a|an",
    "half": "half",
    "half U3600": "half - hour",
    "quarter": "quarter",
    "quarter U3600": "quarter - hour",
    "N45 U60": "three quarters of an hour",
    "past": "past",
    "am": "am",
    "pm": "pm",
    "oclock": "o'clock|oclock",
    "aligned": "on the clock|on the hour|at the top of the hour",
    "every U3600 aligned": "at the top of every hour|at the top of each hour",
    "atminute": "at minute",
    "atminute N30": "on the half hour",
    "C12:00": "noon|midday|12 noon",
    "midnight": "midnight|12 midnight",
    "Pmorning": "morning",
    "Pafternoon": "afternoon",
    "Pevening": "evening",
    "Pnight": "night",
    "every Pmorning": "mornings",
    "every Pafternoon": "afternoons",
    "every Pevening": "evenings",
    "every Pnight": "nightly|nights",
    "R0": "today",
    "R0 Pnight": "tonight",
    "R1": "tomorrow|tmrw",
    "R2": "day after tomorrow",
    "U1": "second|seconds|sec|secs|s",
    "U60": "minute|minutes|min|mins|m",
    "U3600": "hour|hours|hr|hrs|h",
    "day": "day|days|d",
    "week": "week|weeks|w|wk|wks",
    "N2 week": "a fortnight",
    "month": "month|months",
    "year": "year|years",
    "workday": "weekday|week day|workday|working day|business day|work day",
    "workdays": "weekdays|week days|workdays|working days|business days|work days|m - f",
    "weekend": "weekend|weekend day",
    "weekends": "weekends",
    "every U3600": "hourly",
    "every N30 U60": "half hourly|half - hourly",
    "every day": "daily|everyday|every day of the week",
    "every week": "weekly",
    "every N2 week": "fortnightly|every fortnight",
    "every month": "monthly",
    "every N3 month": "quarterly",
    "every year": "yearly|annually",
    "O-1": "last",
    "O-1 day of": "end of",
    "O1 day of": "start of|beginning of",
}

_GERMAN = {
    "": "der|die|das|dem|den|bitte|jeweils|punkt|genau|puenktlich|ortszeit",
    "every": "jeden|jede|jeder|jedes|jedem|alle|pro",
    "always": "immer",
    "and": "und|sowie",
    "at": "um",
    "on": "am|an|zum",
    "in": "im",
    "of": "des|eines",
    "before": "vor",
    "past": "nach",
    "until": "bis|bis einschliesslich",
    "from": "ab|von|vom|beginnend|beginnend ab",
    "between": "zwischen",
    "for": "fuer|fuer die naechsten",
    "long": "lang",
    "except": "ausser|nicht|ausgenommen|aber nicht|ohne",
    "holidays": "feiertage|feiertagen|feiertags",
    "W6s and holidays": "sonn - und feiertagen|sonn - und feiertage|sonn - und feiertags",
    "next": "naechste|naechsten|naechster|naechstes",
    "this": "diesen|diese|dieser|dieses|diesem|kommenden|kommender",
    "next week": "kommende woche|kommender woche|kommenden woche",
    "next month": "kommenden monat|kommenden monats",
    "sametime": "um die gleiche zeit|zur gleichen zeit|zur selben zeit|um diese zeit",
    "now": "jetzt|sofort",
    "manual": "manuell|auf abruf",
    "once": "einmal|einmalig",
    "once a week": "einmal die woche",
    "once a U3600": "einmal die stunde",
    "times": "mal",
    "a": "eine|einer|einem|einen",
    "N1": "ein",
    "N1.5": "anderthalb|eineinhalb",
    "half": "halbe|halben",
    "halfto": "halb",
    "quarter": "viertel|quartal|quartals",
    "quarter to": "dreiviertel|drei viertel",
    "quarter U3600": "viertelstunde",
    "N45 U60": "einer dreiviertelstunde",
    "oclock": "uhr",
    "aligned": "zur vollen stunde",
    "atminute N30": "zur halben stunde",
    "every U3600 aligned": "jede volle stunde|zu jeder vollen stunde|immer zur vollen stunde",
    "midnight": "mitternacht",
    "Pmorning": "morgens|frueh|vormittag|vormittags",
    "Pmidday": "mittag|mittags",
    "Pafternoon": "nachmittag|nachmittags",
    "Pevening": "abend|abends",
    "Pnight": "nacht|nachts",
    "R0": "heute",
    "R1": "morgen",
    "R2": "uebermorgen",
    "U1": "sekunde|sekunden|sek",
    "U60": "minuten",
    "U3600": "stunde|stunden|std",
    "day": "tag|tage|tagen|tages",
    "week": "woche|wochen",
    "month": "monat|monate|monaten|monats",
    "year": "jahr|jahre|jahren|jahres",
    "workday": "werktag|arbeitstag|wochentag",
    "workdays": "werktags|werktagen|werktaeglich|wochentags|wochentagen|arbeitstagen|arbeitstaeglich"
    "|unter der woche",
    "weekend": "wochenende",
    "weekends": "wochenenden|wochenends",
    "every U60": "minuetlich",
    "every N15 U60": "viertelstuendlich",
    "every N30 U60": "halbstuendlich",
    "every U3600": "stuendlich",
    "every day": "taeglich|taegl|tgl",
    "every week": "woechentlich",
    "every N2 week": "zweiwoechentlich|vierzehntaegig|vierzehntaeglich|14 - taegig|14 - taeglich",
    "every month": "monatlich",
    "every N3 month": "vierteljaehrlich",
    "every quarter": "quartalsweise",
    "every N6 month": "halbjaehrlich",
    "every year": "jaehrlich",
    "O-1": "letzte|letzten|letzter",
    "O-1 day of": "ende",
    "O1 day of": "anfang",
    "O-1 day of quarter": "quartalsende",
    "O1 day of quarter": "quartalsanfang|quartalsbeginn",
    "O-1 day of year": "jahresende|ende des jahres",
    "O-1 day of month": "monatsende|monatsletzten|ende des monats",
    "O1 day of month": "monatsanfang|monatsbeginn|monatsersten|anfang des monats",
}

_ENGLISH_SERIES = {
    "W": "monday|mon tuesday|tue|tues wednesday|wed|weds thursday|thu|thur|thurs friday|fri saturday|sat "
    "sunday|sun",
    "M": "_ " + " ".join(f"{name}|{name[:3]}" for name in MONTHS).lower().replace("|sep", "|sep|sept"),
}
_GERMAN_SERIES = {
    "W": "montag|mo dienstag|di mittwoch|mi donnerstag|do freitag|fr samstag|sonnabend|sa sonntag|so",
    "M": "_ januar|jaenner februar maerz|mrz _ mai juni juli _ _ oktober|okt _ dezember|dez",
}
_GERMAN_PARTS = {"morgen": "morning", "frueh": "morning", "vormittag": "morning", "mittag": "midday"}
_GERMAN_PARTS |= {"nachmittag": "afternoon", "abend": "evening", "nacht": "night"}


def _series(series: dict[str, str]) -> Iterator[tuple[str, str]]:
    for letter, names in series.items():
        yield from ((f"{letter}{value}", name) for value, name in enumerate(names.split()) if name != "_")


def _weekdays(series: dict[str, str]) -> Iterator[tuple[str, str]]:
    for symbol, names in _series({"W": series["W"]}):
        yield from (
            (symbol, name) for name in names.split("|") if name.endswith(("day", "tag", "och", "end"))
        )


def _english() -> Iterator[tuple[str, str]]:
    yield from (*_ENGLISH.items(), *english_numerals(), *_series(_ENGLISH_SERIES))
    yield from ((f"{symbol}s", f"{name}s") for symbol, name in _weekdays(_ENGLISH_SERIES))


def _german() -> Iterator[tuple[str, str]]:
    yield from (*_GERMAN.items(), *german_numerals(), *_series(_GERMAN_SERIES))
    for symbol, name in _weekdays(_GERMAN_SERIES):
        yield f"{symbol}s", f"{name}s"
        for word, part in _GERMAN_PARTS.items():
            yield f"{symbol} P{part}", f"{name}{word}"
            yield f"{symbol}s P{part}", f"{name}{word}s"


def _lexicon(rows: Iterator[tuple[str, str]]) -> Lexicon:
    return {tuple(words.split()): tuple(symbols.split()) for symbols, row in rows for words in row.split("|")}


ENGLISH = _lexicon(_english())
GERMAN = _lexicon(_german())
# "am" and "an" are in both languages.
WORDS = GERMAN | ENGLISH
WORDS_IN_GERMAN = ENGLISH | GERMAN
LONGEST = max(map(len, WORDS))
