"""Reads the LaTeX of `mc --emit=latex` by the school rules of precedence, and works out its values.

It knows nothing of M: only what docs/mathematics.md says of the notation.
"""

from .lines import Reader

__all__ = ["Reader"]
