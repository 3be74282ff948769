"""Reading users' corpora: round trips, untidy files, look-alikes, broken rows and limits."""

import csv
import gzip
import io
import random
import textwrap
from functools import partial
from pathlib import Path

import pytest

from lib.corpus import UNSCORED, Corpus, read_corpus
from lib.errors import InputError
from lib.formats import files, write_conllu

AWKWARD = [
    *["#", '"', "_", "/", "1/2", "NA", "null", "None", "007", ",", ";", "|", "'", "#tag", "("],
    *[")", "café", "слово", "語", "and/or", "snake_case", "word", "tag", "=", "“", "\\", "1-2"],
    *["10\u00a0000", "a\u2028b", "a\x85b", 'a"b'],
]
PLAIN = ["the", "dog", "ran", "A", "cat", "sat", "on", "mats", "Kim", "sees", "it", "."]
TAGS = ["DT", "NN", "NNS", "VBD", "IN", "JJ", "PRP$", "-LRB-", "CD", "SYM", ",", "#", "''"]


def random_corpus(seed, spaces=False, n=12):
    rng = random.Random(seed)
    words = 3 * PLAIN + AWKWARD + ["New York"] * spaces
    sentences = [rng.choices(words, k=rng.randint(1, 9)) for _ in range(n)]
    return Corpus(sentences, [rng.choices(TAGS, k=len(sentence)) for sentence in sentences])


def pairs(corpus):
    return [list(zip(words, tags)) for words, tags in zip(corpus.sentences, corpus.tags)]


def rows(corpus, row, before=""):
    return "".join(
        before + "".join(row.format(i=i, w=w, t=t) + "\n" for i, (w, t) in enumerate(s, 1)) + "\n"
        for s in pairs(corpus)
    )


def inline(corpus, separator):
    return "".join(" ".join(map(separator.join, s)) + "\n" for s in pairs(corpus))


def trees(corpus):
    escapes = {"(": "-LRB-", ")": "-RRB-"}
    leaves = ("\n  ".join(f"(X ({t} {escapes.get(w, w)}))" for w, t in s) for s in pairs(corpus))
    return "".join(f"( (S (NP (-NONE- *T*-1))\n  {tree} ))\n" for tree in leaves)


def table(corpus, header=("sentence_id", "word", "tag"), ids="all", title=(), **dialect):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", **dialect)
    writer.writerows([*title, header])
    for number, sentence in enumerate(pairs(corpus), 1):
        for i, pair in enumerate(sentence):
            lead = {"all": [number], "first": ["" if i else f"Sentence: {number}"], "none": []}
            writer.writerow([*lead[ids], *pair])
        if ids == "none":
            writer.writerow(["", ""])
    return text.getvalue()


CONLLU = "{i}\t{w}\t_\tX\t{t}\t_\t0\tdep\t_\t_"
WRITERS = {
    "conllu": partial(rows, row=CONLLU, before="# text = a b\n0.1" + "\t_" * 9 + "\n"),
    "conllu, ranges": partial(rows, row=CONLLU, before="1-2\tdon't" + "\t_" * 8 + "\n"),
    "conllu, spaces": partial(rows, row=CONLLU.replace("\t", "  ")),
    "columns": partial(rows, row="{w}\t{t}"),
    "columns, comments": partial(rows, row="{w}\t{t}", before="# sent_id = 1\n# newdoc\n"),
    "columns, spaces": partial(rows, row="{w} {t}"),
    "2000, spaces": partial(rows, row="{w} {t} B-NP"),
    "2003, spaces": partial(rows, row="{w} {t} I-NP O", before="-DOCSTART- -X- -X- O\n\n"),
    "index first": partial(rows, row="{i}\t{w}\t{t}"),
    "index first, spaces": partial(rows, row="{i} {w} {t} 0", before="# sent_id = 1\n"),
    "lemmas": partial(rows, row="{i}\t{w}\t{w}\t{t}\tO"),
    "slash, spaces": partial(inline, separator="/"),
    "underscore, spaces": partial(inline, separator="_"),
    "trees, spaces": trees,
    "csv": table,
    "csv, semicolons": partial(table, delimiter=";", header=("SENT", "Token", "POS")),
    "csv, title": partial(table, title=[["My corpus, 2024"], []], quoting=csv.QUOTE_ALL),
    "csv, first ids": partial(table, header=("Sentence #", "Word", "POS"), ids="first"),
    "csv, empty rows": partial(table, header=("word", "tag"), ids="none"),
    "tsv, quoted": partial(table, delimiter="\t"),
    "tsv, all quoted": partial(table, delimiter="\t", ids="first", quoting=csv.QUOTE_ALL),
    "tsv, bare quotes": partial(table, delimiter="\t", quoting=csv.QUOTE_NONE, quotechar=None),
}
UNTIDY = [
    lambda text: "\ufeff" + text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.rstrip("\n"),
    lambda text: "\n\n" + text.replace("\n\n", "\n\n\n\n") + "\n\n",
    lambda text: text.replace("\n", "  \n"),
    lambda text: text.replace("\n", "\t\n"),
    lambda text: gzip.compress(text.encode()),
]


@pytest.fixture
def read(tmp_path):
    def read(content, name="corpus.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("style", WRITERS)
def test_round_trip_however_the_file_was_saved(read, style):
    for seed in range(25):
        corpus = random_corpus(seed, spaces="spaces" not in style)
        text = WRITERS[style](corpus)
        assert read(text) == corpus, seed
        assert read(UNTIDY[seed % len(UNTIDY)](text)) == corpus, seed


@pytest.mark.parametrize("style", WRITERS)
def test_a_broken_row_is_reported_with_its_line(read, style):
    for seed in range(10):
        lines = WRITERS[style](random_corpus(seed)).split("\n")
        at = random.Random(seed).randrange(3 if "sv" in style else 0, len(lines)) if seed else 3
        lines.insert(at, "oops")
        with pytest.raises(InputError, match=rf"corpus\.txt, line {at + 1}: "):
            read("\n".join(lines))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The DT\ndog NN\n", "The/DT dog/NN"),
        ("The/DT 1\\/2/CD", "The/DT 1/2/CD"),
        ("a/DT\nb/NN\n\nc/NN\n", "a/DT b/NN | c/NN"),
        ("a_DT b__ __SYM", "a/DT b/_ _/SYM"),
        ("(S (DT a) (NN b))(S (`` ``))", 'a/DT b/NN | "/``'),
        ("*x* Copyright (C) 1995 *x*\n( (S (DT a) (NN b)) )", "a/DT b/NN"),
        ("The\tDT\ndog NN\n", "The/DT dog/NN"),
        ("The\tDT\tthe\ndogs\tNNS\tdog\n", "The/DT dogs/NNS"),
        ("The B-NP DT\ndogs I-NP NNS\n", "The/DT dogs/NNS"),
        ("1 a DT\n2 b NN\n1 c NN\n2 d NN\n", "a/DT b/NN | c/NN d/NN"),
        ("s1\ta\tDT\ns1\tb\tNN\ns1\tc\tNN\ns2\td\tNN\n", "a/DT b/NN c/NN | d/NN"),
        ("1-2\tdu\t_\n1\tde\tADP\n2\tle\tDET\n", "de/ADP le/DET"),
        ("word tag\na DT\n\nb NN\n", "a/DT | b/NN"),
        ("a,DT\nb,NN\n\nc,NN\n", "a/DT b/NN | c/NN"),
        ("tag,id,word\nDT,1,a\nNN,2,b\nNN,1,c\n", "a/DT b/NN | c/NN"),
        (",sent,word,pos,tag\n0,1,a,DT,O\n,,,,\n1,1,b,NN,O\n", "a/DT b/NN"),
        ("sent,pos,word,tag\n1,1,a,DT\n1,2,b,NN\n", "a/DT b/NN"),
        ("doc,sent,word,tag\nx,1,a,DT\ny,1,b,NN\n", "a/DT | b/NN"),
        ("word,tag\na,DT\n\nword,tag\nb,NN\n", "a/DT | b/NN"),
        ("a n\nb v\nc n\n\nd n\ne v\n", "a/n b/v c/n | d/n e/v"),
        ("a/n b/v c/n\nd/n e/v\n", "a/n b/v c/n | d/n e/v"),
        (
            "#begin document (a); part 000\n"
            "a 0 0 It PRP (TOP(S* - - - Kim * (ARG0*) (1)\na 0 1 ran VBD *)) run 01 1 K * (V*) -\n"
            "\na 0 0 Yes UH (TOP* - - - Kim * -\n\n#end document\n",
            "It/PRP ran/VBD | Yes/UH",
        ),
        ("#begin document\na DT\nb NN\n#end document\n", "a/DT b/NN"),
        (
            '<text id="1">\n<s n="1">\na\tDT\n<g/>\nb\tNN\n</s>\n<s>\nc\tNN\n</s>\n</text>\n',
            "a/DT b/NN | c/NN",
        ),
        ("# global.columns = FORM UPOS\na\tDET\n#\tSYM\n\nb\tX\n", "a/DET #/SYM | b/X"),
        ("a\tDT\n \t_SP\nb\tNN\n", "a/DT b/NN"),
        ('text,pos_\na,DET\n"\n",SPACE\nb,NOUN\n', "a/DET b/NOUN"),
        ("[/( a/DT ]/) ./.\nb/NN c/NN\n", "[/( a/DT ]/) ./. | b/NN c/NN"),
        ("word NUM\ntwo NUM\n", "word/NUM two/NUM"),
    ],
)
def test_layouts(read, text, expected):
    assert inline(read(text), "/").strip().replace("\n", " | ") == expected


def test_tag_column(read):
    assert read("a DT B-NP\nb NN I-NP\n", tag_column=3) == Corpus([["a", "b"]], [["B-NP", "I-NP"]])
    assert read("DT\ta\nNN\tb\n", tag_column=1) == Corpus([["a", "b"]], [["DT", "NN"]])
    assert read("sent,word,class\n1,a,DT\n", tag_column=3) == Corpus([["a"]], [["DT"]])


def test_tagset(read):
    row = "1\tdog\t_\t{}\t{}\t_\t_\t_\t_\t_\n".format
    assert read(row("NOUN", "NN")).tags == [["NN"]]
    assert read(row("NOUN", "NN"), tagset="upos").tags == [["NOUN"]]
    assert read(row("NOUN", "_")).tags == [["NOUN"]]
    assert read(row("_", "NN") + row("_", "_")).tags == [["NN"], [UNSCORED]]
    assert read(row("_", "_"), tagset="upos") == Corpus([["dog"]])
    with pytest.raises(InputError, match="only UPOS"):
        read(row("NOUN", "_"), tagset="xpos")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use snake_case and/or camelCase.", "Use snake_case and/or camelCase ."),
        ("(See below) it works.\n(So does this.)", "( See below ) it works . | ( So does this . )"),
        ("# A title\n\nRed, green, blue.\n", "# A title | Red , green , blue ."),
        ("Well, yes.\nWell, no.\n", "Well , yes . | Well , no ."),
        ("word, tag, label\nare names we use.\nThey are short.\n", None),
        ("So we gave it to NATO\nSo they sent it to UNESCO\n", None),
        ("http://a.org/b\nhttp://c.org/d\n", "http://a.org/b | http://c.org/d"),
        ("I love NY", "I love NY"),
        ("THE CAT SAT DOWN.\nA DOG RAN OFF.\n", "THE CAT SAT DOWN . | A DOG RAN OFF ."),
        ("the cat sat\na dog ran\n", "the cat sat | a dog ran"),
        ('"I can\'t," he said. “It’s $3.50!”', '" I ca n\'t , " he said . | “ It ’s $ 3.50 ! ”'),
        ("Dr. Li left the U.S. in May. We stayed.", "Dr. Li left the U.S. in May . | We stayed ."),
        ("Ask AT&T (a@b.org, https://b.org/?q=1).", "Ask AT&T ( a@b.org , https://b.org/?q=1 ) ."),
        ("¿Qué tal? Cuesta 5€…", "¿ Qué tal ? | Cuesta 5 € …"),
        ("यह घर है। वह बड़ा है।", "यह घर है । | वह बड़ा है ।"),
        (
            "It is a long\nway home. We\nwalk.\n\nThe end",
            "It is a long way home . | We walk . | The end",
        ),
        ("a\nb\n\nc\nd\n", "a b | c d"),
        ("sent,word\n1,a\n1,b\n2,c\n", "a b | c"),
    ],
)
def test_raw_text(read, text, expected):
    corpus = read(text)
    assert corpus.tags is None
    assert expected is None or " | ".join(map(" ".join, corpus.sentences)) == expected


@pytest.mark.parametrize("width", [None, 30, 72, 10**6])
def test_raw_round_trip_in_lines_or_paragraphs(read, width):
    for seed in range(10):
        rng = random.Random(seed)
        words = [*PLAIN[:3], "and/or", "snake_case", "café", "слово", "1/2", "007"]
        sentences = [["Kim", *rng.choices(words, k=rng.randint(3, 20)), "."] for _ in range(20)]
        lines = [" ".join(sentence[:-1]) + "." for sentence in sentences]
        text = textwrap.fill(" ".join(lines), width) if width else "\n".join(lines)
        assert read(text) == read(UNTIDY[seed % len(UNTIDY)](text)) == Corpus(sentences)


def test_raw_text_keeps_every_character(read):
    pieces = [*"\"'`’“”«.,:?()-&@$…é1 \n\u00a0\u2028", " ", "n't", "cannot", "'tis", "www.", "No"]
    for seed in range(200):
        text = "a" + "".join(random.Random(seed).choices(pieces, k=60))
        tokens = [token for sentence in read(text, format="raw").sentences for token in sentence]
        assert all(tokens) and "".join(tokens) == "".join(text.split())


ROW = "\tdog\t_\tNOUN\tNN\t_\t0\troot\t_\t_\n"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "empty"),
        (" \n\n", {}, "empty"),
        ("word,tag\n", {}, "no words"),
        (bytes(range(256)), {}, "binary"),
        ("a DT\ncafé NN\n".encode("cp1252"), {}, "line 2: .*--encoding"),
        ("a DT\n".encode("utf-16"), {}, "--encoding utf-16"),
        ("a DT\n".encode("utf-16-le"), {}, "--encoding utf-16"),
        (gzip.compress(b"a DT\n" * 99, mtime=0)[:-9], {}, "cut short"),
        ("a DT\n", {"encoding": "klingon"}, "--encoding"),
        ("a DT\n", {"format": "xml"}, "--format must be"),
        ("a DT\n", {"tagset": "penn"}, "--tagset must be"),
        ("a DT\n", {"tag_column": 3}, "--tag-column"),
        ("the det\ndog noun\n", {}, "--format columns or --format raw"),
        ("the/det dog/noun\n", {}, "--format word/tag or --format raw"),
        ("a|DT b|NN\n", {}, "write word/TAG"),
        ("{\\rtf1\\ansi It rains.}", {}, "RTF"),
        ("我喜欢这本书。他在北京工作。\n", {}, "no spaces between words"),
        ("今日は晴れです。\n明日は雨です。\n\n猫が好きです。\n犬も好きです。\n", {}, "no spaces"),
        ("วันนี้อากาศดีมากเราจะไปเที่ยวทะเลกัน แล้วพรุ่งนี้จะกลับบ้าน\n", {"format": "raw"}, "no spaces"),
        ("我喜欢这本书。" * 2000, {}, "no spaces"),
        ("The_the_DT dog_dog_NN\n", {}, "three fields"),
        ("word,pos,tag\na,DET,DT\nb,NOUN,NN\n", {"tagset": "xpos"}, "not xpos"),
        ("a DT\nb NN\n", {"tagset": "upos"}, "not upos"),
        ("turn,word,tag\n" + "1,a,DT\n" * 3 + "2,b,NN\n" * 3, {}, "If 'turn' marks them"),
        ("<s>\n<w>a</w>\n<w>b</w>\n</s>\n", {}, "XML"),
        ('{"text": "a b"}\n', {}, "JSON"),
        ("text,label\nIt is good,1\nIt is bad,0\n", {}, "phrases"),
        ("sent,word,class\n1,a,DT\n", {}, "line 1: .*--tag-column"),
        ("Wort\tArt\n" + "a\tDT\nb\tNN\n" * 3, {}, "line 1: .*header"),
        ("DT\tThe\nNN\tdog\n", {}, "--tag-column"),
        ("The DT\ndog\n", {}, "line 2"),
        ("a\tDT\nb\tNN\nNew York\n", {}, "line 3"),
        ("a/DT b/NN\nthis line has lost all of its tags\n", {}, "line 2"),
        ('word,tag\na,DT\n",X\nb,NN\n",X\n', {}, "line 3: .*unclosed"),
        ('word,tag\na,DT\n",X\n', {}, "line 3: .*quoting"),
        ("word,tag\na,DT\n,,,\n", {}, "line 3"),
        ("a,DT\nb,NN\n,,,\nc,NN\n", {}, "line 3"),
        ("(DT a) (NN b) (NN c)\n", {}, "line 1: .*outside any tree"),
        ("word,tag\na,DT\nb,\n", {}, "line 3: .*empty"),
        (f"1{ROW}3{ROW}", {}, "line 2: expected token number 2"),
        (f"1{ROW}2\tNew York" + "\t_" * 7, {}, "line 2: .*has 9"),
        ("(S (DT a))\n(S (DT b)\n(S (DT c))\n", {}, "line 2: .*not closed"),
        ("(S (DT a))\n(S\n(DT b)))\n", {}, "line 3: .*no opening"),
        ("(S " * 1001 + "(DT a)" + ")" * 1001, {}, "limit of 1,000 levels"),
        ("x" * 10_001, {}, "limit of 10,000 characters"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_gets_one_clear_line(read, content, options, message):
    with pytest.raises(InputError, match=message) as error:
        read(content, **options)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES", "MAX_LINE_LENGTH"])
def test_limits_apply_after_decompression(read, monkeypatch, limit):
    data = gzip.compress((b"a/DT " * 100 + b"\n") * 500)
    assert len(read(data)) == 500
    monkeypatch.setattr(files, limit, 499)
    with pytest.raises(InputError, match="over the limit"):
        read(data)


def test_options_settle_what_is_unclear(read):
    assert read("the det\ndog noun\n", format="columns").tags == [["det", "noun"]]
    assert read("the/det dog/noun\n", format="raw") == Corpus([["the/det", "dog/noun"]])
    assert read("café NN\n".encode("utf-16"), encoding="utf-16").sentences == [["café"]]


def test_folders(tmp_path):
    with pytest.raises(InputError, match="no files"):
        read_corpus(tmp_path)
    with pytest.raises(InputError, match=r"Cannot read .*absent"):
        read_corpus(tmp_path / "absent")
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    for name, text in {"c": "c/NN", "b/x": "b NN", "a": "(S (NN a))", ".hidden": "\0"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert read_corpus(tmp_path) == Corpus([["a"], ["b"], ["c"]], [["NN"]] * 3)
    (tmp_path / "notes").write_text("These are my files.", encoding="utf-8")
    with pytest.raises(InputError, match="notes is not"):
        read_corpus(tmp_path)


def test_a_folder_cannot_mix_tag_sets(tmp_path):
    write_conllu(tmp_path / "a.conllu", [["dog"]], [["NN"]])
    write_conllu(tmp_path / "b.conllu", [["dog"]], [["NOUN"]])
    with pytest.raises(InputError, match="--tagset"):
        read_corpus(tmp_path)


def test_written_conllu_reads_back(tmp_path):
    path = tmp_path / "out.txt"
    for seed in range(10):
        corpus = random_corpus(seed, spaces=True)
        write_conllu(path, corpus.sentences, corpus.tags)
        assert read_corpus(path, tagset="xpos") == corpus
    write_conllu(path, [["{dog}"]], [["NOUN"]])
    assert path.read_text(encoding="utf-8").splitlines()[2] == "1\t{dog}\t_\tNOUN\t_\t_\t_\t_\t_\t_"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.conllu"
    path.write_text("old", encoding="utf-8")
    for words in (["a\tb"], [""], ["a", "b"], ["\ud800"]):  # the last fails part way through
        with pytest.raises((InputError, UnicodeError)):
            write_conllu(path, [["fine"], words], [["NN"], ["NN"]])
    assert list(tmp_path.iterdir()) == [path] and path.read_text(encoding="utf-8") == "old"
    with pytest.raises(InputError, match="Cannot write"):
        write_conllu(tmp_path / "absent" / "out.conllu", [["a"]], [["DT"]])


CASES = Path(__file__).with_name("cases")
MILL = "The/DT mill/NN closed/VBD"


@pytest.mark.parametrize(
    ("name", "options", "lengths", "first"),
    [
        ("plus-ten.conllup", {}, [4, 5, 4], "The/DET mill/NOUN closed/VERB ./PUNCT"),
        ("plus-ten.conllup", {"tag_column": 6}, [4, 5, 4], "The/O mill/O closed/O ./O"),
        ("stray-xpos.conllu", {}, [4, 5, 4], "The/DET mill/NOUN closed/VERB ./PUNCT"),
        ("spacy-export.csv", {"tagset": "xpos"}, [3, 3], MILL),
        ("utterances.csv", {}, [3, 3, 3], MILL),
        ("sentence-markup.tsv", {}, [4, 5, 4], f"{MILL} ./."),
        ("penn-chunks.pos", {}, [6, 7], f"{MILL} in/IN spring/NN ./."),
        ("space-token.conllu", {}, [2], "Rain/NN fell/VBD"),
        ("guillemets-de.txt", {}, [7, 5, 5, 3], "» Die Mühle steht still . «"),
        ("posts.txt", {}, [8, 5], "@millkeeper the weir is open again :) #riverlife"),
    ],
)
def test_files_as_other_tools_write_them(name, options, lengths, first):
    corpus = read_corpus(CASES / name, **options)
    assert corpus.lengths.tolist() == lengths
    assert (inline(corpus, "/") if corpus.tags else " ".join(corpus.sentences[0])).startswith(first)


@pytest.mark.parametrize(
    ("name", "message"), [("three-fields.txt", "three fields"), ("hash-tags.txt", "word#TAG")]
)
def test_tagged_files_that_cannot_be_read_are_not_misread(name, message):
    with pytest.raises(InputError, match=message):
        read_corpus(CASES / name)


def test_a_corpus_says_how_it_was_read(read):
    corpus = read_corpus(CASES / "stray-xpos.conllu")
    assert (corpus.origin, corpus.tagset) == ("CoNLL-U, UPOS column", "upos")
    corpus = read("a B-NP DT\nb I-NP NN\n")
    assert (corpus.origin, corpus.tagset) == ("columns, tags in column 3", None)


def test_a_cloned_treebank_is_read_without_its_paperwork(tmp_path):
    (tmp_path / "not-to-release").mkdir()
    for name in ("xx_a-ud-dev.conllu", "xx_a-ud-train.conllu", "not-to-release/draft.conllu"):
        write_conllu(tmp_path / name, [[name]], [["X"]])
    for name in ("README.md", "LICENSE.txt", "CONTRIBUTING.md", "stats.xml", "eval.log", "fix.py"):
        (tmp_path / name).write_bytes(b"<a><b>Some words.</b></a>")
    assert read_corpus(tmp_path).sentences == [["xx_a-ud-dev.conllu"], ["xx_a-ud-train.conllu"]]


def test_segmented_chinese_is_read(read):
    assert read("我 喜欢 这 本 书 。\n他 在 北京 工作 。\n").lengths.tolist() == [6, 5]


def test_written_fields_are_composed_and_singly_spaced(tmp_path):
    write_conllu(tmp_path / "out", [["e\u0301", "New  York\xa0"]], [["A B", "C"]])
    assert read_corpus(tmp_path / "out") == Corpus([["é", "New York"]], [["A_B", "C"]])
