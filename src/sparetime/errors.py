"""Errors meant for people: each says what happened and what to do next."""


class SparetimeError(Exception):
    """Something went wrong that the user can put right."""


class Invalid(SparetimeError):
    """The input is wrong, whatever the state of the queue."""


class NotFound(SparetimeError):
    """The thing named does not exist."""


class Conflict(SparetimeError):
    """The request is sound, but not in the present state."""


class Forbidden(SparetimeError):
    """This caller may not do that."""


class Unavailable(SparetimeError):
    """Something that Sparetime depends on, such as git, does not answer."""


class StoreDown(Unavailable):
    """The database does not answer. A runner waits for it to come back."""
