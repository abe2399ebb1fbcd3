"""A made-up site's dump. Careful questions from regulars do well, and hasty ones from newcomers do badly."""

import csv
import random
from datetime import UTC, datetime
from pathlib import Path

from lxml import etree

from cqa_engine.records import DAY, HOUR

SITE = "garden.stackexchange.com"
START = datetime(2020, 1, 1, tzinfo=UTC).timestamp()

PLANTS = ["tomato", "basil", "apple", "fern", "rose", "bamboo", "orchid", "lemon"]
SYMPTOMS = ["yellow leaves", "brown spots", "soft roots", "no flowers", "curled shoots", "white mould"]
CAREFUL_TITLES = [
    "Why does my {plant} have {symptom} after repotting?",
    "How can I treat {symptom} on a young {plant} in clay soil?",
    "What causes {symptom} on a {plant} kept by a north window?",
]
HASTY_TITLES = ["plz help {plant} urgent!!!", "best {plant} to buy??", "{plant} not working HELP"]
CAREFUL_BODY = (
    "<p>My {plant} has had {symptom} for {number} weeks. It stands in partial shade, and I water it twice a week.</p>\n"
    "<p>I have tried better drainage and a weaker feed, with no change. What should I check next?</p>\n"
)
HASTY_BODY = "<p>its broke i need answer asap {number} days thx</p>\n"


def stamp(moment):
    """A time as dumps write it."""
    return datetime.fromtimestamp(moment, UTC).replace(tzinfo=None).isoformat(timespec="milliseconds")


def synthetic_tables(questions=400, *, seed=0, start=START, days=400):
    """{table: rows}, each row a dict of the dump's columns. Questions are spread evenly over the days."""
    site = _Site(random.Random(seed), start, regulars=max(questions // 15, 4))
    for number in range(questions):
        site.ask(start + (number + site.random.random()) * days * DAY / questions)
    return site.tables


def write_tables(folder, tables, form="xml"):
    """Writes each table as NAME.xml or NAME.csv, and returns the folder."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        rows = [{column: str(value) for column, value in row.items() if value is not None} for row in rows]
        if form == "xml":
            root = etree.Element(name.lower())
            for row in rows:
                etree.SubElement(root, "row", row)
            etree.ElementTree(root).write(folder / f"{name}.xml", encoding="utf-8", pretty_print=True)
        elif rows:
            with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, list(dict.fromkeys(column for row in rows for column in row)))
                writer.writeheader()
                writer.writerows(rows)
    return folder


def write_dump(parent, site=SITE, questions=400, *, seed=0, start=START, days=400, form="xml"):
    """Writes the folder parent/site, ready for `cqa import`, and returns it."""
    return write_tables(Path(parent) / site, synthetic_tables(questions, seed=seed, start=start, days=days), form)


class _Site:
    def __init__(self, generator, start, regulars):
        self.random = generator
        self.tables = {"Posts": [], "Votes": [], "Comments": [], "Users": []}
        self.regulars = [self.sign_up(start - DAY) for _ in range(regulars)]

    def add(self, table, moment, **columns):
        rows = self.tables[table]
        rows.append({"Id": len(rows) + 1, "CreationDate": stamp(moment), **columns})
        return rows[-1]

    def sign_up(self, moment):
        return self.add("Users", moment, AccountId=1000 + len(self.tables["Users"]), Reputation=1)["Id"]

    def chance(self, probability):
        return self.random.random() < probability

    def vote(self, post, kind, after):
        moment = after + self.random.expovariate(1 / DAY)
        self.add("Votes", moment - moment % DAY, PostId=post["Id"], VoteTypeId=kind)
        post["Score"] += {1: 0, 2: 1, 3: -1}[kind]

    def ask(self, moment):
        pick = self.random.choice
        is_regular = self.chance(0.55)
        is_careful = self.chance(0.8 if is_regular else 0.45)
        words = {"plant": pick(PLANTS), "symptom": pick(SYMPTOMS), "number": self.random.randint(2, 40)}
        question = self.add(
            "Posts",
            moment,
            PostTypeId=1,
            OwnerUserId=pick(self.regulars) if is_regular else self.sign_up(moment - HOUR),
            Title=pick(CAREFUL_TITLES if is_careful else HASTY_TITLES).format(**words),
            Body=(CAREFUL_BODY if is_careful else HASTY_BODY).format(**words),
            Tags=f"<{words['plant']}><{pick(['soil', 'pests', 'watering'])}>",
            Score=0,
        )
        for _ in range(6):
            if self.chance(0.45 if is_careful else 0.06):
                self.vote(question, 2, moment)
            elif self.chance(0.02 if is_careful else 0.15):
                self.vote(question, 3, moment)
        if self.chance(0.03 if is_careful else 0.4):
            question["ClosedDate"] = stamp(moment + self.random.uniform(1, 48) * HOUR)
        if not is_careful and self.chance(0.5):
            self.comment(question, moment + HOUR, pick(self.regulars), "Could you add some detail?")
        self.gather_answers(question, moment, is_careful, is_regular)

    def gather_answers(self, question, asked, is_careful, is_regular):
        count = sum(self.chance(0.55 if is_careful else 0.2) for _ in range(3))
        question["AnswerCount"] = count
        others = [user for user in self.regulars if user != question["OwnerUserId"]]
        for number, author in enumerate(self.random.sample(others, count)):
            moment = asked + self.random.expovariate(1 / (3 * HOUR if is_careful else 20 * HOUR))
            body = f"<p>That looks like {self.random.choice(SYMPTOMS)}. Let the soil dry between waterings.</p>\n"
            answer = self.add(
                "Posts", moment, PostTypeId=2, ParentId=question["Id"], OwnerUserId=author, Body=body, Score=0
            )
            for _ in range(self.random.randint(0, 3)):
                self.vote(answer, 2, moment)
            if number == 0 and self.chance(0.85 if is_regular else 0.25):
                question["AcceptedAnswerId"] = answer["Id"]
                self.vote(answer, 1, moment + HOUR)
                if self.chance(0.6):
                    self.comment(answer, moment + HOUR, question["OwnerUserId"], "Thanks, that worked!")

    def comment(self, post, moment, author, text):
        self.add("Comments", moment, PostId=post["Id"], UserId=author, Text=text)
