class InputError(ValueError):
    """Input that E2L cannot use. The message names the cause and the remedy."""
