"""The summary with its real encoder, and with a trained model."""

import json
import re
from itertools import product

import numpy as np
import pandas
import polars
import pytest

import sentiment
from sentiment.data import labels
from sentiment.data.account import Account
from sentiment.data.reading import read_reviews
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.settings import SUMMARY_ENCODER, Data, Descent, RecurrentSettings
from sentiment.summary import corpus, mentions, mood, tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.opinion_model import FrozenEncoder, OpinionModel, Weights
from sentiment.summary.opinions import Cache, Opinions
from tests.files import write
from tests.pretrained import from_hub, tiny_bert
from tests.test_commands import command
from tests.test_summary_table import table

# Model-written and model-labelled. None is among the sentences that the model is fitted on.
CASES = [
    ("I love it. " * 8 + "The strap broke after a week.", {"strap": "negative"}),
    ("The saddle isn’t any good.", {"saddle": "negative"}),
    ("NO PROBLEMS WITH THE GEARS", {"gear": "positive"}),
    ("Gorgeous glaze but the spout dribbles badly.", {"glaze": "positive", "spout": "negative"}),
    ("Great bell, awful pedals.", {"bell": "positive", "pedals": "negative", "seat": None}),
    ("The valve is under the left cap.", {"valve": "neutral"}),
    ("Ridiculously overpriced.", {"price": "negative"}),
    ("We stayed in a small town.", {"size": None}),
    ("The nozzle broke on day two.", {"nozzle": "negative"}),
    ("My new scarf😍", {"scarf": "positive"}),
    ("Cuffs aren&#39;t nice.<br>Lovely colour.", {"cuff": "negative", "colour": "positive"}),
    ("It came on a Friday. " * 300 + "The stitching is dreadful.", {"stitching": "negative"}),
    ("Saddle, grips and brakes are all poor.", dict.fromkeys(["grips", "brakes"], "negative")),
    ("Lovely collar.", {"collar": "positive"}),
    ("The hood is dreadful.", {"hood": "negative"}),
    ("A word on the zips. They are dreadful.", {"zip": "negative"}),
    ("The lining was awful during our second trip.", {"lining": "negative"}),
]


@pytest.fixture(scope="module")
def model():
    from_hub(SUMMARY_ENCODER, "model.safetensors")
    return OpinionModel(Weights.read(), FrozenEncoder())


def answers(model, text, names):
    rows = corpus.prepare([Review(0, text)], Account())
    found = mentions.read(rows, model, Cache(b"")).about([*map(Aspect, names)], model).mentions
    own = {name: [x for x in found if x.aspect == name] for name in names}
    return {x: labels.NAMES[tally.deciding(y).polarity] if y else None for x, y in own.items()}


@pytest.mark.parametrize(("text", "wanted"), CASES, ids=range(len(CASES)))
def test_kinds_of_sentences(model, text, wanted):
    assert answers(model, text, wanted) == wanted


def cases(real_data, name):
    if not (path := real_data.parent / "cases" / name).is_file():
        pytest.skip("no cases beside the real reviews")
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_sentences_that_other_tools_get_wrong(model, real_data):
    found = cases(real_data, "sentences.jsonl")
    wrong = [x["text"] for x in found if answers(model, x["text"], x["aspects"]) != x["aspects"]]
    assert len(wrong) <= 3, wrong


def test_opinions_that_words_alone_get_wrong(model, real_data):
    def is_right(case):
        said = answers(model, case["text"], case["ask"].split(","))
        return all(
            said.get(x) == y or (y is None and said.get(x) == "neutral")
            for x, y in case["aspects"].items()
        )

    wrong = [x["text"] for x in cases(real_data, "opinions.jsonl") if not is_right(x)]
    assert len(wrong) <= 10, wrong


def test_a_sentences_opinions_do_not_depend_on_its_company_or_the_cache(model, tmp_path):
    rows = corpus.prepare(read_reviews(Data()).reviews[:60], Account())
    sentences, cache = [x.tokens for row in rows for x in row.sentences], Cache(b"weights")
    together = cache.read(sentences, model)
    for i in range(0, len(sentences), 17):
        alone = Cache(b"").read([sentences[i]], model)
        np.testing.assert_equal(alone[1:], together.take(together.sentence == i)[1:])

    cache.save(tmp_path / "cache")
    same, other = Cache(b"weights"), Cache(b"other weights")
    for loaded in (same, other):
        loaded.load(tmp_path / "cache")
    np.testing.assert_equal(same.read(sentences, None), together)
    with pytest.raises(AttributeError):  # it needs the model
        other.read(sentences, None)


def test_other_sentences_move_a_doubtful_opinion_and_other_reviews_do_not():
    texts = ["Good. Fine. Hm.", "Bad. Poor. Hm.", "Hm.", "Good. Fine. Cons: hm."]
    rows = corpus.prepare([Review(i, x) for i, x in enumerate(texts)], Account())
    places = [(row, x) for row in rows for x in row.sentences]
    polarity = np.array([2, 2, 0, 0, 0, 0, 0, 2, 2, 0])
    confidence = np.array([1, 1, 0.5, 1, 1, 0.5, 0.5, 1, 1, 0.5], np.float16)
    found = Opinions(np.arange(10), None, None, polarity, confidence, None, None)
    among_praise, among_blame, alone, boxed = mood.confidences(found, places)[[2, 5, 6, 9]]
    assert among_praise < 0.4 < alone == 0.5 == boxed < among_blame


def test_reasons_general_verdicts_and_names_that_the_text_does_not_use(model):
    texts = [f"It took {i + 3} weeks to get here." for i in range(6)]
    texts += ["The box arrived crushed and torn."] * 4
    texts += ["I love it!", "The colour faded badly."]
    summary = sentiment.summarize(polars.DataFrame({"text": texts}), ["delivery", "price"])
    assert [(x["aspect"], x["negative"]) for x in summary.table] == [("delivery", 10), ("price", 0)]
    late, damaged = summary.reasons
    assert (late["reviews"], "weeks" in late["reason"]) == (6, True)
    assert (damaged["reviews"], "crushed" in damaged["reason"]) == (4, True)
    assert "1 positive and 0 negative" in str(summary)
    assert "Of the 11 particular complaints, 9% fall under no aspect" in str(summary)


def test_the_product_and_what_it_is_used_with_are_no_aspects(model):
    texts = [f"It fits on my {x} kayak. The kayak looks great now." for x in ("red", "old", "new")]
    texts += [f"I bought it for my kayak in {x}. The bolts rusted." for x in ("May", "June")]
    texts += ["The cradle wobbles.", "The cradle is flimsy.", "It arrived late."]
    products = ["Rack"] * 5 + ["Roof cradle"] * 2 + ["Rack"]
    summary = sentiment.summarize(pandas.DataFrame({"text": texts, "product": products}))
    names = {x["aspect"] for x in summary.table}
    assert names & {"kayak", "cradle", "bolts"} == {"bolts"}


def test_titles_and_sides_are_read_and_each_quote_names_its_column(model):
    cells = {
        "Headline": ["Dreadful breakfast", "Five Stars", ""],
        "Pros": ["The pool, the bed", "Breakfast", ""],
        "Cons": ["", "Nothing at all, the bed was wonderful", "Pool"],
    }
    summary = sentiment.summarize(pandas.DataFrame(cells), ["breakfast", "pool", "bed"])
    assert [(x["row"], x["column"], x["aspect"], x["polarity"]) for x in summary.mentions] == [
        (0, "Headline", "breakfast", "negative"),
        (0, "Pros", "pool", "positive"),
        (0, "Pros", "bed", "positive"),
        (1, "Pros", "breakfast", "positive"),
        (1, "Cons", "bed", "positive"),
        (2, "Cons", "pool", "negative"),
    ]
    for x in summary.mentions:
        assert cells[x["column"]][x["row"]][x["start"] : x["end"]] == x["quote"]


@pytest.mark.parametrize(
    ("name", "wanted"),
    {
        **dict.fromkeys(
            """stray-quotes.csv space-after-quote.csv pros-cons.csv titles.csv
            handle.csv contact-details.csv status.csv short-years.csv no-header.csv fasttext.txt
            steam.json short-english.csv""".split(),  # noqa: SIM905
            (("", 6, 6, None),),
        ),
        "two-sides.csv": (("", 6, 6, None), ("Seaview", 6, 6, None)),
        "same-words.csv": (("", 10, 40, None),),
        "average-rating.csv": (("", 6, 6, 1), ("Torch", 6, 6, 1)),
        "product-spelling.csv": (
            ("", 7, 7, None),
            ("Trail Lamp", 6, 6, None),
            ("Desk Clock", 1, 1, None),
        ),
        "snap.txt": (("", 6, 6, 1), ("B00", 6, 6, 1)),
        "takeout.zip": (("", 6, 6, 1), ("Corner Shop", 6, 6, 1)),
        "other-names.csv": (("", 6, 6, 1),),
        "two-sheets.xlsx": (("", 6, 6, 1),),
        "merged-cells.xlsx": (("", 6, 6, 1), ("Fan", 0, 6, 1), ("Lamp", 6, 0, None)),
    }.items(),
)
def test_files_that_could_be_misread(model, real_data, tmp_path, name, wanted):
    if not (path := real_data.parent / "cases" / "files" / name).is_file():
        pytest.skip("no cases beside the real reviews")
    summary = sentiment.summarize(path, ["battery"])
    found = [(x["product"], x["positive"], x["negative"]) for x in summary.table]
    assert len(summary.findings.scopes[0].units) == sum(wanted[0][1:3])
    assert all(x.name.startswith("2025") for x in summary.findings.periods if name != "snap.txt")
    summary.write(tmp_path)
    written = " ".join(x.read_text("utf-8") for x in tmp_path.iterdir() if x.suffix != ".xlsx")
    assert not re.search(r"(?i)customer\d+name|example\.com|555-010|__label|\[/b]", written)
    assert found == [x[:3] for x in wanted]
    assert wanted[0][3] in (None, summary.table[0]["complaint_stars"])


def test_corrections_hold_in_a_grown_export_and_teach_their_aspect(model, tmp_path):
    texts = [
        "The handle snapped off.",
        "Lovely colour.",
        "It took weeks to arrive.",
        "Far too dear.",
    ]
    names = ["durability", "colour", "delivery", "price"]
    sentiment.summarize(pandas.DataFrame({"text": texts}), names).write(tmp_path)
    edited = pandas.read_csv(tmp_path / "mentions.csv")
    edited.loc[0, "aspect"], edited.loc[1, "polarity"], edited.loc[2, "aspect"] = (
        "Repairs",
        "Negative",
        "",
    )
    edited.to_csv(tmp_path / "mentions.csv", sep=";", index=False, encoding="utf-8-sig")

    grown = pandas.DataFrame({"text": ["My handle snapped off too.", *texts[::-1]]})
    for _ in range(2):  # the second time, the edited file has been written over
        summary = sentiment.summarize(grown, names, corrections=tmp_path / "mentions.csv")
        summary.write(tmp_path)
        assert [(x["row"], x["aspect"], x["polarity"]) for x in summary.mentions] == [
            *((0, "Repairs", "negative"), (1, "price", "negative")),
            *((3, "colour", "negative"), (4, "Repairs", "negative")),
        ]
    assert summary.mentions[1]["id"] == edited["id"][3]
    without_it = sentiment.summarize(grown[:1], names, corrections=tmp_path / "corrections.csv")
    assert without_it.mentions[0]["aspect"] == "Repairs"
    with pytest.raises(SentimentError, match="has the polarity 'bad'"):
        sentiment.summarize(
            grown, corrections=write(tmp_path / "a.csv", "id,aspect,polarity\nm1,a,bad")
        )


def test_reviews_without_words_or_opinions(model):
    frame = pandas.DataFrame({"text": ["👍", "..."]})
    assert [x["reviews"] for x in sentiment.summarize(frame, ["price"]).table] == [0]
    with pytest.raises(SentimentError, match="too few or too short"):
        sentiment.summarize(frame)


@pytest.fixture
def tents(tmp_path):
    openings = [
        "This tent came from Amazon.",
        "The Ridgeline is a nice thing.",
        "We had a good time.",
    ]
    zips = ["The zipper is awful.", "The zippers jam.", "The zip broke &amp; it’s useless.\r\n"]
    rest = ["The poles are excellent.", "The smell is terrible.", "The odor is vile."]
    texts = [" ".join(x) for x in product(openings, zips, rest)]
    rows = [["Review", "Product"], *([x, "Ridgeline 2"] for x in texts + texts[:3])]
    return write(tmp_path / "tents.csv", rows), texts


def test_the_command_discovers_aspects_and_takes_them_back_edited(model, tents, tmp_path):
    path, texts = tents
    result = command(tmp_path, "summarize", f"--data={path}", "--out=out")
    assert "3 repeated" in result.stderr
    assert "zipper" in result.stdout
    overall = [x for x in table(tmp_path / "out/summary.csv") if not x["product"]]
    assert [(x["aspect"], x["reviews"], x["score"]) for x in overall] == [
        *(("zipper", "27", "-1.0"), ("odor", "18", "-1.0"), ("poles", "9", "1.0"))
    ]
    found = table(tmp_path / "out/mentions.csv")
    assert len(found) == 54
    assert all(texts[int(x["row"])][int(x["start"]) : int(x["end"])] == x["quote"] for x in found)

    edited = (tmp_path / "out/aspects.csv").read_text().replace("\nodor", "\nstink")
    write(tmp_path / "out/aspects.csv", edited)
    arguments = "--aspects=out/aspects.csv", "--out=again"
    assert "Read 0 new" in command(tmp_path, "summarize", f"--data={path}", *arguments).stderr
    assert table(tmp_path / "again/summary.csv")[1] == overall[1] | {"aspect": "stink"}


def test_a_frame_gives_the_files_summary_and_writes_only_when_asked(
    model, tents, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    summary = sentiment.summarize(pandas.read_csv(tents[0]), ["zipper", "smell"])
    assert list(tmp_path.iterdir()) == [tents[0]]
    assert summary.table == sentiment.summarize(tents[0], "zipper,smell").table
    summary.write("out")
    for name, rows in (("mentions", summary.mentions), ("reasons", summary.reasons)):
        pandas.testing.assert_frame_equal(
            pandas.read_csv(f"out/{name}.csv").astype(object).fillna(""),
            pandas.DataFrame(rows).round(4).astype(object).fillna(""),
            check_dtype=False,
        )


def test_another_encoder_is_refused(tents, tmp_path):
    with pytest.raises(SentimentError, match="not the model"):
        sentiment.summarize(tents[0], encoder=tiny_bert(tmp_path / "tiny"))


def test_a_model_without_a_class_for_no_mention_counts_only_opinions(tmp_path):
    kinds = (("good", 1), ("bad", -1), ("on", 0))
    rows = [[f"The zip {i} is {x}.", y] for i in range(60) for x, y in kinds]
    data = write(tmp_path / "a.csv", [["text", "aspect_zip"], *rows])
    sentiment.train(RecurrentSettings(train=Descent(learning_rate=0.02)), data, tmp_path / "run")
    new = pandas.DataFrame({"text": ["The zip 1 is on. The zip 2 is bad.", "The zip 3 is on."]})
    summary = sentiment.summarize(new, workdir=tmp_path / "run", encoder="./nowhere")
    assert [(x["polarity"], x["start"], x["end"]) for x in summary.mentions] == [
        ("negative", 17, 34)
    ]
    assert summary.table[0]["neutral"] is None
    with pytest.raises(SentimentError, match="no aspect price"):
        sentiment.summarize(new, ["price"], workdir=tmp_path / "run")
