"""Synthetic clustered records from several domains, made of invented words.

    python -m benchmarks.synthetic FOLDER [ENTITIES]

writes FOLDER/DOMAIN/records.csv and gold.csv.
"""

import csv
import random
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate, count
from pathlib import Path

SYLLABLES = [c + v + e for c in "bdfghklmnprstvz" for v in "aeiou" for e in ("", "n", "r", "l")]
PACKS = "14", "28", "30", "56", "100"
Entity = tuple[str, Callable[[], str]]


class World:
    """Word lists with Zipf frequencies, and one method for each domain's entities."""

    def __init__(self, seed: int, scale: int) -> None:
        self.rng = random.Random(seed)
        self.given, self.family = self.pool(150), self.pool(3 * scale)
        self.town, self.street, self.word = self.pool(30), self.pool(200), self.pool(4 * scale)
        self.maker, self.line = self.pool(scale // 25 + 5), self.pool(scale // 8 + 5)
        self.shop, self.filler = self.pool(12), self.pool(400)

    def invent(self) -> str:
        return "".join(self.rng.choices(SYLLABLES, k=self.rng.randint(2, 3))).capitalize()

    def pool(self, size: int) -> Callable[[], str]:
        words = [self.invent() for _ in range(size)]
        weights = list(accumulate(1 / (rank + 4) for rank in range(size)))
        return lambda: self.rng.choices(words, cum_weights=weights)[0]

    def maybe(self, text: str, chance: float = 0.5) -> str:
        return text if self.rng.random() < chance else ""

    def pick(self, *options: str) -> str:
        return self.rng.choice(options)

    def words(self, fewest: int, most: int) -> str:
        return " ".join(self.word() for _ in range(self.rng.randint(fewest, most)))

    def code(self) -> tuple[str, str]:
        letters = "".join(self.rng.choices("ABCDEFGHKLMPRSTVWXZ", k=self.rng.randint(1, 3)))
        return letters, str(self.rng.randint(10, 9999))

    def garble(self, text: str) -> str:
        roll, at = self.rng.random(), self.rng.randrange(len(text))
        if roll < 0.15:
            return text[:at] + text[at + 1 :]
        return text.upper() if roll < 0.22 else text.lower() if roll < 0.3 else text

    def people(self) -> Entity:
        given, family, town = self.given(), self.family(), self.town()
        home = f"{self.rng.randint(1, 300)} {self.street()}"
        born = self.rng.randint(1940, 2005)
        names = [f"{given} {family}"] * 4 + [f"{family}, {given}", f"{given[0]}. {family}"]
        return (
            names[0],
            lambda: (
                f"{self.maybe('Dr. ', 0.1)}{self.pick(*names)}"
                + self.maybe(f", {home} {self.pick('St', 'Street')}", 0.8)
                + f"{self.maybe(f', {town}', 0.8)}{self.maybe(f', {born}')}"
            ),
        )

    def restaurants(self) -> Entity:
        kind = self.pick("", "", " Grill", " Cafe", " Bar & Kitchen")
        name = f"{self.maybe('The ', 0.15)}{self.words(1, 2)}{kind}"
        home, town = f"{self.rng.randint(1, 3000)} {self.street()}", self.town()
        phone, gap = f"555-{self.rng.randint(1000, 9999)}", self.pick(", ", " ", " - ")
        food = self.pick("italian", "seafood", "american", "thai", "steakhouses")
        return (
            name,
            lambda: (
                f"{name}{gap}{home} {self.pick('Ave.', 'Avenue')}{self.maybe(gap + town, 0.8)}"
                f"{self.maybe(gap + phone, 0.7)}{self.maybe(gap + food)}"
            ),
        )

    def companies(self) -> Entity:
        trade = self.pick("", " Systems", " Holdings", " Energy", " Foods", " Bank", " Logistics")
        name, town = f"{self.invent()}{self.maybe(' ' + self.word(), 0.4)}{trade}", self.town()
        forms = "", "", "", " Inc", ", Inc.", " Ltd", " Limited", " Corp."
        extras = "", "", f" ({town})", f" - {town} branch", f", {town}", " Accounts Payable"
        return name, lambda: f"{name}{self.pick(*forms)}{self.pick(*extras)}"

    def books(self) -> Entity:
        title = f"{self.maybe('The ', 0.3)}{self.words(1, 3)}"
        title += self.maybe(f" {self.pick('of', 'and the', 'in')} {self.words(1, 2)}")
        author = f"{self.given()} {self.family()}"
        editions = "", " (Paperback)", " [Hardcover]", ": A Novel", ", 2nd edition"
        return (
            title,
            lambda: (
                f"{self.maybe('Used: ', 0.15)}{title}{self.pick(*editions)}"
                + self.maybe(f"{self.pick(' by ', ' - ', ' / ')}{author}", 0.7)
                + self.maybe(f" | {self.shop()} Books", 0.3)
            ),
        )

    def listings(self) -> Entity:
        maker, line, (letters, digits) = self.maker(), self.maybe(f"{self.line()} "), self.code()
        if self.rng.random() < 0.25:  # a word and a version, not a code
            line, letters, digits = "", self.line(), str(self.rng.randint(1, 12))
        joints = ["-", "-", "-", "", " "] if letters.isupper() else [" "]
        traits = [self.filler() for _ in range(5)] + [f"{self.rng.randint(2, 40) * 50}W"]
        noun = self.pick("Cordless Drill", "Kettle", "Wireless Speaker", "Laser Printer", "Router")
        return (
            f"{maker} {line}{letters}{joints[0]}{digits}",
            lambda: (
                f"{self.maybe(self.pick('New ', 'Buy ', 'Genuine '), 0.25)}"
                f"{self.maybe(maker + ' ', 0.9)}"
                f"{self.maybe(line, 0.85)}{self.maybe(noun + ' ', 0.15)}"
                f"{letters}{self.pick(*joints)}{digits} "
                + " ".join(
                    self.rng.sample([*traits, noun, noun, self.filler()], self.rng.randint(1, 5))
                )
                + self.maybe(f" | {self.shop()}.com")
            ),
        )

    @cached_property
    def templates(self) -> list[str]:
        """What each shop wraps its titles in. Some repeat the title's keywords."""

        def stock(fewest: int, most: int) -> str:
            return " ".join(self.invent() for _ in range(self.rng.randint(fewest, most)))

        def template() -> str:
            shop = f"{self.invent()}{self.pick('', '.com', '.net', '-' + self.invent())}"
            return self.pick(
                f"{{title}} | {shop}",
                f"{{title}} - {shop}",
                f"{shop} | {{title}}",
                f"{stock(1, 1)} {{title}} {stock(1, 2)} at {shop}",
                f"{{title}} - {stock(1, 1)} {{keywords}} {stock(1, 1)} on {shop}",
                f"{{title}} - {stock(1, 1)} {{keywords}} {stock(1, 1)} on {shop}",
                f"{{title}} {stock(2, 3)} in {stock(1, 1)}, {stock(1, 2)} | {stock(2, 5)} | {shop}",
                f"{stock(1, 2)}: {{title}} ({stock(2, 2)})",
                f"{{title}} {stock(2, 3)}",
            )

        return ["{title}", *(template() for _ in range(14))]

    def offers(self) -> Entity:
        """Many entities are sold by one shop only, so its words recur as a brand's would."""
        noun = self.pick("Lamp", "Desk Lamp", "Lamp Shade", "Garden Light", "Torch")
        traits = [self.filler() for _ in range(5)]
        name = self.pick(
            f"{self.maker()} {''.join(self.code())}",
            f"{self.maker()} {self.line()} {'-'.join(self.code())}",
            f"{self.maker()} {self.line()} {self.rng.randint(2, 900)}",
            f"{self.words(2, 3)} {noun}",
        )
        popular = [1 / (rank + 1) for rank in range(len(self.templates))]
        own, loyal = self.rng.choices(self.templates[::-1], popular)[0], self.pick("", "yes")

        def write() -> str:
            about = self.rng.sample(traits, self.rng.randint(0, 4))
            title = [self.maybe(self.filler(), 0.25), name, *about, "" if noun in name else noun]
            keywords = ",".join(f"{self.pick(*traits)} {noun}" for _ in range(3))
            template = own if loyal else self.pick(*self.templates)
            return template.format(title=" ".join(filter(None, title)), keywords=keywords)

        return name, write

    def wines(self) -> Entity:
        grape = self.pick("Riesling", "Pinot Noir", "Syrah", "Chenin Blanc", "Merlot")
        name = f"{self.pick('Domaine ', 'Weingut ', '', '')}{self.family()} {self.word()} {grape}"
        region = self.town()
        return (
            name,
            lambda: (
                f"{self.maybe('6 x ', 0.15)}{name}{self.maybe(self.pick(' 75cl', ' 0.75 l'))}"
                f"{self.maybe(', ' + region)}{self.maybe(f' - Free Delivery | {self.shop()}', 0.3)}"
            ),
        )

    def tracks(self) -> Entity:
        name = f"{self.given()} {self.family()} - {self.words(1, 3)}"
        versions = "", "", " (Official Video)", " [HD]", " (Lyrics)", f" (Live in {self.town()})"
        return (
            name,
            lambda: f"{name}{self.pick(*versions)}{self.maybe(f' | {self.shop()} TV', 0.2)}",
        )

    def medicines(self) -> Entity:
        drug, dose = (
            f"{self.line()}{self.pick('mab', 'pril', 'statin')}",
            self.rng.randint(1, 40) * 5,
        )
        forms = "tablets", "tabs", "film-coated tablets", "TAB"
        return (
            f"{drug} {dose}mg",
            lambda: (
                f"{self.maybe(self.maker() + ' ', 0.2)}{drug} {dose}{self.pick('mg', ' mg')} "
                f"{self.pick(*forms)}{self.maybe(f', pack of {self.pick(*PACKS)}')}"
            ),
        )

    def wholesale(self) -> Entity:
        """No word is the entity's own, and the shop repeats pieces of the title as keywords."""
        noun = self.pick("Lamp", "Desk Lamp", "Lamp Shade", "Garden Light", "Torch", "Bulb Holder")
        traits = list(dict.fromkeys(self.filler() for _ in range(self.rng.randint(2, 4))))
        name = f"{' '.join(traits)} {noun}"
        template = self.rng.choice(self.templates)

        def write() -> str:
            praise = self.maybe(self.pick("New ", "Hot Sale ", "2019 ", "High Quality "), 0.3)
            use = self.maybe(f" {self.pick('For', 'With')} {self.filler()} {self.filler()}", 0.3)
            pieces = name, *(f"{self.pick(*traits, self.filler())} {noun}" for _ in range(3))
            keywords = ",".join(self.rng.choices(pieces, k=3))
            return template.format(title=praise + name + use, keywords=keywords)

        return name, write

    def events(self) -> Entity:
        """The name has a mark inside, as the notes around it have."""
        kind = self.pick(" Festival", " Open", " Conference", " Fair", "")
        name = f"{self.words(1, 2)}{kind}{self.maybe(self.pick(': ', ' - ') + self.words(1, 3))}"
        town = self.town()
        notes = "", "", " (sold out)", " - Tickets", f", {town}", f" at {self.street()} Hall"
        return (
            name,
            lambda: (
                f"{self.maybe(self.pick('Sat: ', 'Sun: ', 'CANCELLED - '), 0.2)}{name}"
                f"{self.pick(*notes)}{self.maybe(f' | {self.shop()}', 0.3)}"
            ),
        )

    def hotels(self) -> Entity:
        """Records shorten the name, and most of its words are in other names too."""
        town, kind = self.town(), self.pick("Hotel", "Inn", "Resort and Spa", "Guest House")
        short = self.pick(self.words(1, 2), f"{self.maker()} {self.street()}", self.family())
        name = self.pick(
            f"{short} {kind}", f"{short} {kind} {town}", f"Hotel {short}", f"{kind} at {short}"
        )
        home = f"{self.rng.randint(1, 200)} {self.street()} Road"
        return (
            name,
            lambda: (
                f"{self.maybe(self.pick('Reception, ', 'Book now: ', f'{town}: '), 0.25)}"
                f"{self.pick(*[name] * 5, short)}{self.maybe(f', {home}', 0.4)}"
                f"{self.maybe(f', {town}', 0.7)}{self.maybe(f' - {self.shop()} Travel', 0.3)}"
            ),
        )

    def software(self) -> Entity:
        version = self.pick(str(self.rng.randint(2003, 2024)), f"{self.rng.randint(1, 14)}.0", "")
        edition = self.pick("", "", "Pro ", "Deluxe ", "Home ")
        maker, rest = self.maker(), f"{self.words(1, 2)} {edition}{version}".strip()
        notes = "for windows", "mac", "( pc )", "upgrade", "1 user", "dvd-rom", "full version"
        return (
            f"{maker} {rest}",
            lambda: " ".join(
                [
                    f"{self.maybe(f'{self.rng.randint(10000, 99999)} ', 0.15)}"
                    f"{self.maybe(f'{maker} ', 0.85)}{rest}",
                    *self.rng.sample(notes, self.rng.randint(0, 3)),
                ]
            ).lower(),
        )

    def films(self) -> Entity:
        title = f"{self.maybe('The ', 0.3)}{self.words(1, 2)}"
        title += self.pick("", "", "", " 2", f" of the {self.word()}", f": {self.words(1, 2)}")
        year, forms = self.rng.randint(1960, 2024), ("", " DVD", " [Blu-ray]", " 1080p WEB")
        return (
            title,
            lambda: (
                f"{self.maybe('Watch ', 0.15)}{title}"
                f"{self.pick('', f' ({year})', f' ({year})', f' {year}')}{self.pick(*forms)}"
                + self.maybe(f" - {self.shop()}", 0.3)
            ),
        )

    def cars(self) -> Entity:
        model = self.pick(self.word(), self.word(), "".join(self.code()))
        name, engine = f"{self.maker()} {model}", self.pick("1.2", "1.6 TDI", "2.0", "Hybrid")
        notes = "5dr", "Manual", "Auto", "Estate", "Low Mileage", "One Owner", "Grey", "Blue"
        return (
            name,
            lambda: (
                f"{self.maybe('Used ', 0.2)}{self.maybe(f'{self.rng.randint(2008, 2024)} ', 0.6)}"
                f"{name}{self.maybe(f' {engine}', 0.6)} "
                f"{' '.join(self.rng.sample(notes, self.rng.randint(1, 3)))}"
                + self.maybe(f" for sale in {self.town()}", 0.3)
            ),
        )

    def journals(self) -> Entity:
        field = f"{self.words(1, 2)}{self.maybe(f' and {self.word()}', 0.3)}"
        name = self.pick(
            f"Journal of {field}",
            f"International Journal of {field}",
            f"{field} Letters",
            f"{self.town()} Review of {field}",
            field,
        )
        publisher, short = f"{self.maker()} Press", name.replace("Journal of", "J.")
        return (
            name,
            lambda: (
                f"{self.maybe('In: ', 0.2)}{self.pick(*[name] * 4, short)}"
                f"{self.maybe(f', vol. {self.rng.randint(1, 60)}')}"
                f"{self.maybe(f' ({self.rng.randint(1990, 2024)})')}"
                + self.maybe(f", {publisher}", 0.4)
            ),
        )

    def parts(self) -> Entity:
        """The name is seldom one run of words."""
        maker, code = self.maker(), self.pick("-", "").join(self.code())

        def extras(most: int) -> list[str]:
            return [self.filler().lower() for _ in range(self.rng.randint(0, most))]

        return f"{maker} {code}", lambda: " ".join(
            [*extras(1), maker, *extras(2), code, *extras(2)]
            if self.rng.random() < 0.85
            else [code, *extras(2), "from", maker]
        )

    def unspaced(self) -> Entity:
        def han(source: str) -> str:
            return "".join(
                chr(0x4E00 + SYLLABLES.index(s) * 7)
                for s in random.Random(source).sample(SYLLABLES, 2)
            )

        town = han(self.town())
        name = f"{self.maybe(town)}{han(self.invent())}{self.pick('大学', '科技', '医院', '银行')}"
        return (
            name,
            lambda: (
                f"{self.maybe(han(self.shop()), 0.2)}{name}{self.maybe(self.pick('', ' ', '，'))}"
                + self.maybe(f"{han(self.filler())}{self.pick('部', '中心', '研究所')}", 0.7)
                + self.maybe(f"（{town}市）", 0.3)
            ),
        )


DOMAINS = (
    *("people", "restaurants", "companies", "books", "listings", "parts", "unspaced", "offers"),
    *("wholesale", "events", "hotels", "software"),
)
# No weight is ever fitted on these, so that they show how a new domain fares.
UNSEEN_DOMAINS = "wines", "tracks", "medicines", "films", "cars", "journals"


def generate(
    domain: str, entities: int, seed: int = 0
) -> tuple[list[dict[str, str]], dict[str, str]]:
    """Records, and each entity's true name. Most clusters are tiny and a few are large."""
    world = World(seed, entities)
    records: list[dict[str, str]] = []
    names = {}
    for number in range(entities):
        names[f"e{number}"], write = getattr(world, domain)()
        for _ in range(min(int(1.6 * world.rng.paretovariate(1.3)), 500)):
            text = world.garble(write())
            records.append(
                {"record_id": f"r{len(records)}", "entity_id": f"e{number}", "text": text}
            )
    return records, names


def catalogue(
    records: int, seed: int = 0, extra_words: tuple[int, int] = (0, 12)
) -> Iterator[dict[str, str]]:
    """Listings in any number, with a Zipf vocabulary of further words that grows with it."""
    world, made = World(seed, records // 6 + 10), 0
    for number in count():
        write = world.listings()[1]
        for _ in range(min(int(1.6 * world.rng.paretovariate(1.3)), 2000, records - made)):
            text = world.garble(f"{write()} {world.words(*extra_words)}".strip())
            yield {"record_id": f"r{made}", "entity_id": f"e{number}", "text": text}
            made += 1
        if made == records:
            return


def save(path: Path, rows: list[dict[str, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    for domain in DOMAINS:
        records, names = generate(domain, int(sys.argv[2]) if len(sys.argv) > 2 else 600)
        save(Path(sys.argv[1], domain, "records.csv"), records)
        gold = [{"entity_id": key, "name": name} for key, name in names.items()]
        save(Path(sys.argv[1], domain, "gold.csv"), gold)
