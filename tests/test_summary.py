"""The summary with its real encoder, and with a trained model."""

import json
from itertools import product

import numpy as np
import pytest

from experiments.opinion_model import fitting
from sentiment.data import labels
from sentiment.data.account import Account
from sentiment.data.review import Review
from sentiment.errors import SentimentError
from sentiment.settings import DEFAULT_SUMMARY_ENCODER, Data, Descent, RecurrentSettings
from sentiment.summary import analysis, corpus, discovery, judge, mentions, tally
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.encoding import FrozenEncoder
from sentiment.summary.reader import Reader
from tests.files import write
from tests.pretrained import from_hub, tiny_bert
from tests.test_commands import command
from tests.test_models import trained_metrics
from tests.test_summary_table import table

# Model-written and model-labelled. None is among the clauses that the weights are fitted on.
CASES = [
    ("The saddle isn’t any good.", {"saddle": "negative"}),
    ("NO PROBLEMS WITH THE GEARS", {"gear": "positive"}),
    ("Gorgeous glaze but the spout dribbles badly.", {"glaze": "positive", "spout": "negative"}),
    ("Great bell, awful pedals.", {"bell": "positive", "pedals": "negative", "seat": None}),
    ("The valve is under the left cap.", {"valve": "neutral"}),
    ("Ridiculously overpriced.", {"price": "negative"}),
    ("We stayed in a small town.", {"size": None}),
    ("The nozzle broke on day two.", {"nozzle": "negative"}),
    ("My new scarf😍", {"scarf": "positive"}),
    ("Cuffs aren&#39;t nice.<br>Lovely collar.", {"cuff": "negative", "collar": "positive"}),
    ("It came on a Friday. " * 300 + "The hood is dreadful.", {"hood": "negative"}),
]


@pytest.fixture(scope="module")
def reader():
    from_hub(DEFAULT_SUMMARY_ENCODER, "model.safetensors")
    shipped = judge.shipped()
    return Reader(
        FrozenEncoder(DEFAULT_SUMMARY_ENCODER, shipped.fingerprint).states, shipped.weights
    )


def answers(reader, text, names):
    rows = corpus.prepare([Review(0, text)], Account())
    found = mentions.by_words(rows, discovery.complete([*map(Aspect, names)], rows, reader), reader)
    own = {name: [x for x in found if x.aspect == name] for name in names}
    return {x: labels.NAMES[tally.deciding(y).polarity] if y else None for x, y in own.items()}


@pytest.mark.parametrize(("text", "wanted"), CASES, ids=range(len(CASES)))
def test_kinds_of_sentences(reader, text, wanted):
    assert answers(reader, text, wanted) == wanted


def test_sentences_that_other_tools_get_wrong(reader, real_data):
    path = real_data.parent / "cases" / "sentences.jsonl"
    if not path.is_file():
        pytest.skip("no cases beside the real reviews")
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    wrong = [x["text"] for x in cases if answers(reader, x["text"], x["aspects"]) != x["aspects"]]
    assert len(wrong) <= 3, wrong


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
    rows = [["Review", "Product"], *([x, "Ridgeline 2"] for x in texts + texts[:5])]
    return write(tmp_path / "tents.csv", rows), texts


def test_the_command_discovers_aspects_and_takes_them_back_edited(reader, tents, tmp_path):
    path, texts = tents
    result = command(tmp_path, "summarize", f"--data={path}", "--out=out")
    assert "5 repeated" in result.stderr
    assert "zipper" in result.stdout
    overall = [x for x in table(tmp_path / "out/summary.csv") if not x["product"]]
    assert [(x["aspect"], x["reviews"], x["score"]) for x in overall] == [
        *(("zipper", "27", "-1.0"), ("smell", "18", "-1.0"), ("poles", "9", "1.0"))
    ]
    found = table(tmp_path / "out/mentions.csv")
    assert len(found) == 54
    assert all(texts[int(x["row"])][int(x["start"]) : int(x["end"])] == x["quote"] for x in found)

    # With no model at hand, only reuse can answer.
    edited = (tmp_path / "out/aspects.csv").read_text().replace("\nsmell", "\nstink")
    write(tmp_path / "out/aspects.csv", edited)
    arguments = "--aspects=out/aspects.csv", "--out=again", "--encoder=./nowhere"
    assert command(tmp_path, "summarize", f"--data={path}", *arguments).returncode == 0
    assert table(tmp_path / "again/summary.csv")[1] == overall[1] | {"aspect": "stink"}


def test_another_encoder_is_refused(tents, tmp_path):
    with pytest.raises(SentimentError, match="not the model"):
        analysis.analyse(
            analysis.Request(Data(str(tents[0])), encoder=tiny_bert(tmp_path / "tiny"))
        )


def test_a_model_without_a_class_for_no_mention_counts_only_opinions(tmp_path):
    rows = [
        [f"The zip {i} is {x}.", y]
        for i in range(60)
        for x, y in (("good", 1), ("bad", -1), ("on", 0))
    ]
    data = Data(str(write(tmp_path / "a.csv", [["text", "aspect_zip"], *rows])))
    trained_metrics(
        RecurrentSettings(data=data, train=Descent(learning_rate=0.02)), tmp_path / "run"
    )
    new = write(
        tmp_path / "b.csv", [["text"], ["The zip 1 is on. The zip 2 is bad."], ["The zip 3 is on."]]
    )
    request = analysis.Request(Data(str(new)), workdir=str(tmp_path / "run"), encoder="./nowhere")
    summary = analysis.analyse(request)
    assert [(x.polarity, x.quote) for x in summary.mentions] == [(labels.NEGATIVE, (17, 34))]
    assert not summary.tells_neutral
    with pytest.raises(SentimentError, match="no aspect price"):
        analysis.analyse(request._replace(aspects=[Aspect("price")]))


def test_fitting_recovers_planted_directions_and_leans_to_neither_side():
    rng, groups = np.random.default_rng(0), fitting.written_groups()
    states = {x: rng.normal(size=(len(x) + 1, 6)) for x in fitting.passages_of(groups)}
    for passage, polarity in {x.clause: x.polarity for g in groups for x in g.examples}.items():
        states[passage][0, :2] += 2 * (polarity - 1), 3 * abs(polarity - 1)
    prepared = [fitting.prepared(x._replace(is_real=True), states) for x in groups]
    weights = fitting.fit(prepared)
    assert np.abs(weights.probes[:-1, :2]).argmax(axis=0).tolist() == [0, 1]
    states = map(np.vstack, zip(*(x.states for x in prepared), strict=True))
    said, _ = judge.verdicts(
        judge.Evidence(*(judge.readings(x, weights.probes) for x in states)), weights
    )
    truth = np.concatenate([x.polarities for x in prepared])
    blame, praise = (np.mean(said[truth == x] == x) for x in (labels.NEGATIVE, labels.POSITIVE))
    assert min(blame, praise) > 0.8
    assert abs(blame - praise) < 0.03
