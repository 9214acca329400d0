import logging

import pytest

from sentiment import SentimentError
from tests.files import read, texts, write

EXPORTS = {
    "Amazon": "review_content,review_title,review_score,ASIN,review_date",
    "Amazon US": "review_body,review_headline,star_rating,product_id,review_date",
    "Apify": "reviewDescription,reviewTitle,ratingScore,productAsin,date",
    "McAuley": "reviewText,summary,overall,asin,unixReviewTime",
    "Shopify": "body,title,rating,product_handle,created_at",
    "Yotpo": "Review Content,Review Title,Review Score,Product Name,Date",
    "Trustpilot": "Review Content,Review Title,Review Stars,Location Name,Review Created (UTC)",
    "Play": "Review Text,Review Title,Star Rating,Package Name,Review Submit Date and Time",
    "Fine Food": "Text,Summary,Score,ProductId,Time",
    "Datafiniti": "reviews.text,reviews.title,reviews.rating,asins,reviews.date",
}
PRIVATE = "name,reviewer_email,reply,replyContent,Developer Reply Text"


@pytest.mark.parametrize("shop", EXPORTS)
def test_usual_columns_are_found_and_private_ones_are_not(tmp_path, caplog, shop):
    caplog.set_level(logging.INFO, "sentiment")
    content = f"{PRIVATE},{EXPORTS[shop]}\n{'secret,' * 5}Good,Nice,4,007,2024-05-01\n"
    (found,) = read(write(tmp_path / "a.csv", content)).reviews
    fields = (found.text, found.summary, found.stars, found.product, found.date)
    assert fields == ("Good", "Nice", 4, "007", "2024-05-01")
    assert "secret" not in str(found) + caplog.text
    assert f"text={EXPORTS[shop].split(',')[0]}" in caplog.text


@pytest.mark.parametrize(
    ("content", "target", "cause"),
    [
        ("body,content\na,b", None, "'body' and 'content' could each be the text"),
        ("text,Text\na,b", None, "could each be the text"),
        ("reply,stars\nThanks,5", None, "no text column. Its columns are: reply, stars"),
        ("Ann,ann@example.com,Good\n", None, "Its columns are: column 1, column 2, column 3"),
        ("text,stars\n", None, "no usable reviews. Read 0 rows"),
        ("text\nGood", "auto", "no stars column"),
        ("text,stars\nGood,5", "aspects", "no aspect columns"),
        ("text,aspect_zoom\na,1\nb,3\nc,5\nd,", "aspects", "look like ratings from 1 to 5"),
        ("text,useful\nGood,5", "helpful", "without a total of votes"),
        ("text,score\na,9\nb,2\nc,7", "stars", "from 2 to 9, so their scale is unclear"),
        ("text,rating\na,0\nb,4\nc,0", "stars", "from 0 to 4"),
    ],
)
def test_what_is_missing_or_unclear_is_named(tmp_path, content, target, cause):
    with pytest.raises(SentimentError, match=cause) as error:
        read(write(tmp_path / "a.csv", content), target)
    assert "Ann" not in str(error.value)


def test_choices_override_the_usual_names(tmp_path):
    path = write(tmp_path / "a.csv", 'Export\n"Meinung, lang",body,title,Note\nGut,x,Lamp,8')
    (found,) = read(path, columns="text=meinung, lang, stars=Note,summary=", scale="10").reviews
    assert (found.text, found.summary, found.stars) == ("Gut", "", 4)
    with pytest.raises(SentimentError, match=r"no column 'Notes'\. Did you mean 'Note'"):
        read(path, columns="stars=Notes")
    with pytest.raises(SentimentError, match="ROLE=NAME"):
        read(path, columns="Note")


MESSY = """text,stars,curated
Good,5,ok
 ,4,ok
<b>GOOD</b>!,5,ok
Fair,so-so,ok
Buy pills,5,spam
Bad,,ok
Bad, really,1,ok
text,stars,curated
Fair,3,ok
"""


def test_every_row_is_accounted_for(tmp_path):
    path = write(tmp_path / "a.csv", MESSY)
    dataset = read(path, "stars")
    assert [review.row for review in dataset.reviews] == [0, 8]
    assert str(dataset.account) == (
        "Read 9 rows and used 2. Left out: 1 with empty text (row 1); 1 repeated (row 2); "
        "1 with unreadable rating (row 3); 1 marked as spam or unpublished (row 4); "
        "1 without a rating (row 5); 1 with more cells than the header (row 6); "
        "1 repeating the header (row 7). Data rows count from 0."
    )
    assert len(texts(path)) == 9


def test_the_same_words_with_another_label_are_no_repeat(tmp_path):
    path = write(tmp_path / "a.csv", "text,stars\nGood,1\nGood,5\nGood,5")
    assert [review.stars for review in read(path, "stars").reviews] == [1, 5]


def test_a_column_chosen_for_one_role_plays_no_other(tmp_path):
    path = write(tmp_path / "a.csv", "review,comment,title\n5,Good,Lamp")
    columns = "stars=review,product=title"
    assert read(path, "stars", columns=columns).reviews[0].summary == ""
    assert texts(path, columns=columns) == ["Good"]


def test_a_given_split_keeps_its_repeats(tmp_path):
    path = write(tmp_path / "a.csv", "text,split\nGood,Train\nGood,VAL\nGood,test\nGood,?")
    dataset = read(path)
    assert [review.split for review in dataset.reviews] == ["train", "dev", "test"]
    assert "1 with a split other than" in str(dataset.account)


def test_votes_from_one_column_or_two(tmp_path):
    shares = [
        read(write(tmp_path / "a.csv", content), "helpful").reviews[0].helpful_share
        for content in (
            'text,helpful\na,"[1, 4]"',
            "text,helpful_votes,total_votes\na,1,4",
            "text,Thumbs Up,Thumbs Down\na,1,3",
        )
    ]
    assert shares == [0.25] * 3


def test_an_empty_aspect_cell_is_not_a_zero(tmp_path):
    path = write(tmp_path / "a.csv", "text,Aspect Battery Life,aspect_price\na,0,\nb,-2,Positive")
    assert [review.aspects for review in read(path, "aspects").reviews] == [
        {"battery_life": "neutral"},
        {"battery_life": "negative", "price": "positive"},
    ]
