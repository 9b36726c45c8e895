"""Faults to put into a legal magi conversation, each of which must give exactly one finding."""
from . import approvals, frames, handshake, limits, messages, runs, sessions  # noqa: F401
from .scene import FAULTS, inject

__all__ = ["FAULTS", "inject"]
