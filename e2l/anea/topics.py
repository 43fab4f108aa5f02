"""wiktextract moves the common subject areas into `topics`, in English. ANEA needs them in German.

It compares areas by their German vectors, and counts them with those that stayed in `raw_tags`.
"""

_GERMAN = dict(
    pair.split(":")
    for pair in """
    accounting:Rechnungswesen agriculture:Landwirtschaft anatomy:Anatomie archaeology:Archäologie
    architecture:Architektur arts:Kunst astronomy:Astronomie automotive:Fahrzeugtechnik
    aviation:Luftfahrt banking:Bankwesen biochemistry:Biochemie biology:Biologie botany:Botanik
    business:Betriebswirtschaft card-games:Kartenspiel chemistry:Chemie chess:Schach
    christianity:Christentum civil-law:Recht commerce:Handel computing:Informatik
    construction:Bauwesen cooking:Kochkunst ecology:Ökologie economics:Wirtschaft
    education:Bildung electrical-engineering:Elektrotechnik electronics:Elektronik
    engineering:Technik entomology:Entomologie film:Film finance:Finanzwesen food:Lebensmittel
    football:Fußball footwear:Schuhwerk forestry:Forstwirtschaft gastronomy:Gastronomie
    geography:Geografie geology:Geologie geometry:Geometrie government:Verwaltung
    grammar:Grammatik heraldry:Heraldik history:Geschichte hunting:Jagd law:Recht
    linguistics:Linguistik literature:Literatur mathematics:Mathematik mechanics:Mechanik
    medicine:Medizin metallurgy:Metallurgie meteorology:Meteorologie military:Militär
    mineralogy:Mineralogie mining:Bergbau morphology:Wortbildung music:Musik
    mythology:Mythologie nautical:Seefahrt navy:Marine optics:Optik ornithology:Ornithologie
    payment-method:Zahlungsmittel pharmacology:Pharmazie philosophy:Philosophie
    photography:Fotografie physics:Physik politics:Politik printing:Druckwesen
    programming:Programmierung psychology:Psychologie railways:Eisenbahn real-estate:Immobilien
    science:Wissenschaft seafaring:Seefahrt soccer:Fußball sociology:Soziologie sports:Sport
    statistics:Statistik systematics:Systematik technology:Technik
    telecommunications:Telekommunikation textiles:Textilien theater:Theater theology:Theologie
    tools:Werkzeug transport:Verkehr weaponry:Waffentechnik zoology:Zoologie
    """.split()  # noqa: SIM905  # a line for each would be a hundred lines
)


def in_german(topic: str) -> str:
    """One that is not listed stays, spelt as one capitalised word like the others."""
    return _GERMAN.get(topic.lower()) or "".join(filter(str.isalpha, topic)).capitalize()
