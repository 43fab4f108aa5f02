"""Synthetic, model-labelled German maintenance reports, with 25 categories of compounds."""

import random
import re

from e2l.ner import Example, Tag

HEADS = """Pumpe Ventil Motor Lager Filter Leitung Schalter Kessel Welle Düse Kupplung Bremse Sensor
Behälter Getriebe Kabel Klappe Lüfter Riemen Schlauch Feder Kette Rolle Platte Halterung""".split()  # noqa: SIM905
FRONTS = "Haupt", "Not", "Druck", "Kühl", "Ersatz", "Hilfs", "Öl", "Dampf", "Speise", "Regel"
SENTENCES = (
    "Bei der Prüfung am Morgen fiel auf, dass {} und {} ungewöhnlich warm waren.",
    "Die Frühschicht hat das Bauteil {} gereinigt und danach {} neu eingestellt.",
    "Laut Protokoll soll {} in der nächsten Woche zusammen mit {} getauscht werden.",
    "Nach dem Neustart der Anlage lief {} ruhig, während {} weiter Geräusche machte.",
    "Für {} liegt kein Ersatz bereit, und auch {} muss erst bestellt werden.",
    "Der Meister ließ {} ausbauen, weil der Schaden an {} sonst nicht zu sehen war.",
)
# Each frequent term's imported label, and its right one.
MISTAKES = {
    "Dichtung": ("Ventil", "Pumpe"),
    "Schicht": ("Platte", None),
    "Manometer": (None, "Sensor"),
}


def maintenance_reports(count: int, seed: int = 0) -> tuple[list[Example], list[Example]]:
    """Paragraphs of about 40 words: with the spans that were imported, and with the right ones."""
    rng = random.Random(seed)
    terms = {front + head.lower(): (head, head) for head in HEADS for front in FRONTS}
    labels, texts = terms | MISTAKES, dict[str, None]()
    while len(texts) < count:
        drawn = [rng.choice([*(MISTAKES if rng.random() < 0.2 else terms)]) for _ in range(6)]
        texts[" ".join(rng.sample(SENTENCES, 3)).format(*drawn)] = None

    def tagged(text: str, side: int) -> Example:
        found = (
            (word, labels.get(word[0], (None, None))[side]) for word in re.finditer(r"\w+", text)
        )
        return Example(text, tuple(Tag(*word.span(), label) for word, label in found if label))

    return [tagged(text, 0) for text in texts], [tagged(text, 1) for text in texts]
