"""Faults to put into a legal magi conversation, each of which must give exactly one finding,
and beside them the legal races that look much like them, which must give none."""
from . import approvals, frames, handshake, limits, messages, runs, sessions  # noqa: F401
from .scene import FAULTS, inject

__all__ = ["FAULTS", "inject"]
