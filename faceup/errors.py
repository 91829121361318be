"""The errors that bad input raises."""


class FaceupError(ValueError):
    """Bad input. The message names the cause and the cure, and nothing has changed."""


class OptionError(FaceupError):
    """An argument, flag or setting has a value that can't be used."""


class UnknownOptionError(OptionError, TypeError):
    """A keyword that nothing takes. Libraries that probe for keywords expect Python's own words."""


class NotationError(FaceupError):
    """Text that is neither a card nor a move."""


class IllegalMoveError(FaceupError):
    """A move that the rules refuse in this position."""


class RecordError(FaceupError):
    """A record that can't be read or replayed."""


class PositionError(FaceupError):
    """A position that can't be read, or that no game could be in."""


class OpponentError(FaceupError):
    """An opponent that can't be loaded, or can't play the game at hand."""


class IllegalChoiceError(OpponentError, IllegalMoveError):
    """An agent's answer that is no legal move."""


class FileError(FaceupError):
    """A file that can't be read or written."""
