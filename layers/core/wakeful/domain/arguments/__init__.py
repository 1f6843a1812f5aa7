"""Arguments as models write them, made plain before they are validated.

What has one meaning is accepted, and what has two is refused with the cause. What is not recognised
is passed on as it came, so that validation refuses it by name.
"""

from wakeful.domain.arguments.objects import tidy

__all__ = ["tidy"]
