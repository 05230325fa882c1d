"""Failures that the user can put right. Each message is one line: file, cause, remedy."""


class MirscanError(Exception):
    """An expected failure, which the command line reports without a traceback."""


class InputError(MirscanError):
    """A problem with a file or a run folder."""


class UsageError(MirscanError):
    """Settings that are out of range or contradict each other."""
