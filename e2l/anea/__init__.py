"""ANEA (Zhukova, Hamborg and Gipp, 2021): entity categories from German domain texts."""

from e2l.anea.discovery import Category, Discovery, discover
from e2l.anea.lexicon import Lexicon

__all__ = ["Category", "Discovery", "Lexicon", "discover"]
