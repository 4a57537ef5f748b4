"""What can go wrong. The text of each exception is the compiler's diagnostic, where there is one."""

import re


class Error(Exception):
    """The base of this package's exceptions."""

    @property
    def diagnostic(self) -> str:
        return str(self)

    @property
    def name(self) -> str | None:
        """The first diagnostic's name, such as `axis-mismatch`."""
        found = re.search(r"\berror\[([\w-]+)\]", self.diagnostic)
        return found[1] if found else None


class CompileError(Error):
    """A fault in the program, or in a file that it reads."""


class ShapeError(Error, ValueError):
    """Arguments whose sizes the program cannot take."""


class RunError(Error, RuntimeError):
    """A fault during a call, such as a bad index."""


class CompileWarning(UserWarning):
    """The compiler's warnings about a program."""
