"""Errors that a user can act on. The command line prints each as one line."""


class HatesieveError(Exception):
    """Base class of every error that hatesieve raises on purpose."""


class InputError(HatesieveError, ValueError):
    """A file, column, text or setting cannot be used as given."""


class TextTooLongError(InputError):
    """A text is over the size limit, so none of it was scored."""


class ModelError(HatesieveError):
    """A model folder is missing, damaged or from a newer release."""


class MissingExtraError(HatesieveError, ImportError):
    """A feature needs optional dependencies that are not installed."""
