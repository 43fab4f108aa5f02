"""Synthetic records with fields, with the look-alikes that real tables have: relatives at one
address, namesakes, and branches of one firm."""

from collections.abc import Callable

from benchmarks.synthetic import World

Row = dict[str, str]


class Tables(World):
    def slip(self, value: str, chance: float) -> str:
        if len(value) < 3 or self.rng.random() > chance:
            return value
        at = self.rng.randrange(len(value) - 1)
        other = self.rng.choice("0123456789" if value[at].isdigit() else "aeiourstlnm")
        start, (one, two), end = value[:at], value[at : at + 2], value[at + 2 :]
        return start + self.pick(two, other + two, two + one, one + other + two) + end

    def digits(self, count: int) -> str:
        return "".join(self.rng.choices("0123456789", k=count))

    def address(self) -> Row:
        town = self.town()
        return {
            "street": f"{self.rng.randint(1, 200)} {self.street()} {self.pick('Road', 'Street')}",
            "town": town,
            "postcode": f"{sum(map(ord, town)) % 90 + 10}{self.rng.randint(100, 112)}",
            "phone": self.digits(8),
        }

    def contacts(self, earlier: Row | None) -> Row:
        born = self.rng.randint(1930, 2005), self.rng.randint(1, 12), self.rng.randint(1, 28)
        row = {"given": self.given(), "family": self.family(), **self.address()}
        row["born"] = "{}-{:02}-{:02}".format(*born)
        if earlier:
            relative = "family", "street", "town", "postcode"
            row |= {key: earlier[key] for key in self.rng.choice([relative, ("given", "family")])}
        return row

    def customers(self, earlier: Row | None) -> Row:
        given, family = self.given(), self.family()
        if earlier:
            family = earlier["name"].split()[-1]
        return {
            "name": f"{given} {family}",
            "city": earlier["city"] if earlier else self.town(),
            "born": f"{self.rng.randint(1950, 2005)}{self.rng.randint(101, 128):04}",
            "email": f"{given[0]}{family}{self.rng.randint(1, 99)}@{self.shop()}.example".lower(),
        }

    def firms(self, earlier: Row | None) -> Row:
        trade = self.pick("", " Systems", " Dental", " Foods", " Day Care", " Cafe", " School")
        row = {"name": f"{self.words(1, 2)}{trade}{self.maybe(' Ltd')}", **self.address()}
        if earlier:
            branch = f"{earlier['name']}{self.maybe(' ' + row['town'])}"
            row |= self.rng.choice([{"name": branch}, {**earlier, **row, "town": earlier["town"]}])
        return row

    def written(self, row: Row, noise: float, instead: Row) -> Row:
        """`instead` lends the values of a move, a marriage or a wrong entry."""
        found = {}
        for key, value in row.items():
            words = (instead[key] if self.rng.random() < noise / 4 else value).split()
            if len(words) > 1 and self.rng.random() < noise:
                at = self.rng.randrange(len(words))
                words[at] = self.pick("", words[at][:1], words[at][:3])
            found[key] = self.maybe(self.slip(" ".join(words), noise), 1 - noise * 0.7)
        return found


DOMAINS = {"contacts": 0.22, "customers": 0.25, "firms": 0.15}


def generate(domain: str, entities: int, seed: int = 0) -> tuple[list[Row], list[int]]:
    """Records, and the true entity of each."""
    world = Tables(seed, entities // 3)
    invent: Callable[[Row | None], Row] = getattr(world, domain)
    rows, truth, made = [], [], []
    for number in range(entities):
        made.append(invent(world.rng.choice(made) if made and world.rng.random() < 0.2 else None))
        instead = invent(None)
        for _ in range(min(int(1.4 * world.rng.paretovariate(1.5)), 15)):
            rows.append(world.written(made[-1], DOMAINS[domain], instead))
            truth.append(number)
    return rows, truth


def editions(families: int, seed: int = 0) -> list[Row]:
    """Listings whose entities come in families that differ in one word."""
    world, rows = World(seed, families), list[Row]()
    series = [
        ["", "Plus", "Pro", "Max", "Mini"],
        ["I", "II", "III", "IV"],
        ["16GB", "32GB", "64GB", "128GB"],
        ["2", "3", "4", "5"],
        ["S", "X", "XS", "XL"],
    ]
    for family in range(families):
        line, (_, write) = world.maybe(f"{world.line()} ", 0.3), world.listings()
        for edition in world.rng.sample(world.rng.choice(series), world.rng.randint(1, 3)):
            for _ in range(min(int(3 * world.rng.paretovariate(1.3)), 30)):
                text = world.garble(f"{line}{edition} {write()}".strip())
                rows.append({"entity_id": f"{family} {edition}", "text": text})
    return rows


def offers(entities: int, seed: int = 0) -> list[Row]:
    """Short names inside each source's own long wording, which misleads a matcher."""
    world, rows = World(seed, entities), list[Row]()
    wordings = [(world.words(0, 3), world.words(2, 9)) for _ in range(25)]
    for number in range(entities):
        name = world.rng.choice([world.listings, world.parts, world.companies])()[0]
        for before, after in world.rng.sample(
            wordings, min(int(2 * world.rng.paretovariate(1.3)), 20)
        ):
            text = world.garble(f"{before} {name} {world.filler()} {after}".strip())
            rows.append({"entity_id": str(number), "text": text})
    return rows
