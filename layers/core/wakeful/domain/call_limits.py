"""Who may open another call, when a server is near its limit of open calls.

A receiver that never answers takes all that it is given, and so does a person with thousands of runs. So
the last places are kept, first for the people and then for the receivers that hold few calls. What counts
as few shrinks with the places that are left, so each further silent receiver gets less than the one before,
and no number of them that a deployment has adds up to all.
"""

DEFAULT_MAX_CALLS = 12_000
# The most open looks at pages that need a parser. One parser reads about this many in the time that a look
# has. A further look would run out of time while it waits, so it is better not begun.
MAX_LOOKS_TO_PARSE = 200

# Each of the two reserves is this part of the limit, which leaves one target 10,500 of the default.
_RESERVE_DIVISOR = 16
# Under a small limit the reserves are larger than that part, so that there is still one place for each of
# this many receivers and people.
_LEAST_FOR_RECEIVERS = 16
_LEAST_FOR_PEOPLE = 4


def may_open_call(limit: int, *, in_all: int, at_receiver: int, of_person: int) -> bool:
    """Say whether one more call may be opened, given the numbers of those that are open.

    `of_person` counts the person's calls to this receiver.
    """
    free = limit - in_all
    for_receivers = max(limit // _RESERVE_DIVISOR, min(limit // 2, _LEAST_FOR_RECEIVERS))
    for_people = max(limit // _RESERVE_DIVISOR, min(limit // 8, _LEAST_FOR_PEOPLE))
    few = free / _RESERVE_DIVISOR
    if free > for_receivers + for_people:
        return True
    if free > for_receivers:
        return of_person < few
    return at_receiver < few
