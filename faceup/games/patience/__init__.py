"""The plannable patience, and its one-pass form, quicky."""
