"""From a name as Python passes it to the name in the program."""

import unicodedata
from collections.abc import Collection


def spelt(name: str, names: Collection[str]) -> str:
    """The name as the program spells it: Python turns an identifier such as ℓ into l."""
    if name in names:  # first, since torch.compile cannot follow unicodedata
        return name
    alike = [other for other in names if unicodedata.normalize("NFKC", other) == unicodedata.normalize("NFKC", name)]
    return alike[0] if len(alike) == 1 else name
