"""Seeded random problems, each answered by the engine and checked by an oracle that shares no code with it."""
