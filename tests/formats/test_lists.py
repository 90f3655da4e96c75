from datetime import date

import pytest

import graphwright as gw


def links(path, **options):
    return list(gw.load(path, **options).storage.read().each_link())


@pytest.mark.parametrize(
    "header", ["gene1 gene2 score", "Gene_A Gene_B score", "#node1 node2 score", "bait prey score", "% from to score"]
)
def test_a_header_is_no_link(write, header):
    assert links(write("list.txt", f"{header}\nTP53 MDM2 9\nMDM2 ATM 7\n")) == [
        ("TP53", "MDM2", {"score": 9}),
        ("MDM2", "ATM", {"score": 7}),
    ]


@pytest.mark.parametrize("text", ["n1 n2\nn3 n4\n", "node1\tnode2\nnode2\tnode3\n", "Ann Bo\nCy Di\n", "a b\nc d\n"])
def test_a_first_link_is_no_header(write, text):
    assert [list(link[:2]) for link in links(write("list.txt", text))] == list(map(str.split, text.splitlines()))


@pytest.mark.parametrize("counts", ["3", "3 3", "3 3 3"])
def test_a_line_of_counts_is_no_link(write, counts):
    assert [link[:2] for link in links(write("list.txt", f"{counts}\n1 2\n2 3\n3 1\n"))] == [
        ("1", "2"),
        ("2", "3"),
        ("3", "1"),
    ]


def rows(make, count=30):
    return "".join("{} {} {}\n".format(*make(number)) for number in range(count))


@pytest.mark.parametrize(
    ("name", "text", "first"),
    [
        ("jobs.txt", "Ann runs Acme\nBo sues Acme\n", ("Ann", "Acme", {"relation": "runs"})),
        ("gaps.csv", "a,b,1\nb,c,\nc,d,NA\n", ("a", "b", {"weight": 1})),
        ("dated.txt", "1 2 2020-01-31\n2 3 2020-02-01\n", ("1", "2", {"date": date(2020, 1, 31)})),
        ("rows.json", '[["a", "b", "knows"], ["b", "c", "knows"]]', ("a", "b", {"relation": "knows"})),
        ("headed.txt", "drug relation ill\nAspirin treats Pain\n", ("Aspirin", "Pain", {"relation": "treats"})),
        ("weights.txt", rows(lambda n: (n, (n + 7) % 30, n % 3 + 1)), ("0", "7", {"weight": 1})),
        ("times.txt", rows(lambda n: (n, n % 3, 1_700_000_000 + n)), ("0", "0", {"weight": 1_700_000_000})),
        ("either.txt", rows(lambda n: (n, (n + 7) % 30, n % 3)), ("0", "7", {"column 3": 0})),
        ("train2id.txt", "30\n" + rows(lambda n: (n, (n + 7) % 30, n % 3)), ("0", "7", {"relation": "0"})),
        ("few.txt", "Oslo lies_in Norway\nMont borders Italy\n", ("Oslo", "Norway", {"relation": "lies_in"})),
        ("one.txt", "a b knows\n", ("a", "b", {"relation": "knows"})),
        ("spaces.tsv", "1 2 0.5\n2 3 1\n3 1 2\n", ("1", "2", {"weight": 0.5})),
        ("out.net-1", "1 2 0.5\n", ("1", "2", {"weight": 0.5})),
        ("wikidata.txt", "Q1 P5 Q2\nQ3 P6 Q4\n", ("Q1", "Q2", {"relation": "P5"})),
    ],
)
def test_three_columns_are_told_apart(write, name, text, first):
    assert links(write(name, text))[0] == first


def test_three_columns_that_cannot_be_told_apart_need_a_format(write):
    path = write("list.txt", rows(lambda n: (50 + n % 2, n % 2, 60 + n)))
    with pytest.raises(gw.InputError, match=r"--format triples.*--format edgelist"):
        gw.load(path)
    assert links(path, format="triples")[0] == ("50", "60", {"relation": "0"})
    assert links(path, format="edgelist")[0] == ("50", "0", {"weight": 60})


@pytest.mark.parametrize(("name", "header"), [("list.txt", ""), ("list.tsv", ""), ("list.tsv", "source\ttarget\n")])
@pytest.mark.parametrize(
    "pairs",
    [
        [('"Big" Joe', "Bo"), ("Bo", '"Cy"')],
        [('"Tis', "Bo"), ("Bo", "Cy"), ("Cy", 'pipe 3"')],
        [('"Tis', "Bo"), ("Bo", "Cy")],
    ],
)
def test_between_tabs_a_quotation_mark_may_belong_to_the_name(write, name, header, pairs):
    text = header + "".join(f"{source}\t{target}\n" for source, target in pairs)
    assert [link[:2] for link in links(write(name, text))] == pairs


def test_between_tabs_quoting_is_still_undone(write):
    assert links(write("list.txt", '"Ann"\t"say ""hi"""\n'))[0][:2] == ("Ann", 'say "hi"')


@pytest.mark.parametrize(("name", "header"), [("list.txt", ""), ("list.tsv", "source\ttarget\tweight\n")])
@pytest.mark.parametrize("typed", ["c d 3", "c d\t3", "c\td 3"])
def test_a_space_may_stand_for_a_tab(write, name, header, typed):
    assert links(write(name, f"{header}a\tb\t1\n{typed}\nb\tc\t2\n"))[1] == ("c", "d", {"weight": 3})


def test_a_name_with_a_space_stays_whole(write):
    path = write("list.txt", "Ann Lee\tBo\nNew York\nBo\tCy\nCy Bo\nCy\tAnn Lee\n")
    assert list(gw.load(path).to_networkx()) == ["New York", "Ann Lee", "Bo", "Cy"]
    assert len(links(path)) == 4


def test_an_adjacency_list_needs_its_format(write):
    path = write("list.txt", "a b\nb c\nc a b d\n")
    with pytest.raises(gw.InputError, match="--format adjlist"):
        gw.load(path)
    assert len(links(path, format="adjlist")) == 5
    assert links(write("named.txt", "Ann Lee: Bo, Cy Day\n"), format="adjlist")[1] == ("Ann Lee", "Cy Day", {})


def test_konect_with_its_names_and_kinds(write):
    write("clubs/meta.clubs", "name: Clubs\nentity-names: person, club\n")
    write("clubs/ent.clubs.person.name", "Ann Lee\nBo\n")
    path = write("clubs/out.clubs", "% bip positive\n% 2 2 1\n1 1 2 1000\n2 1 1 2000\n")
    for each in (path, path.parent):
        assert links(each)[0] == ("left:1", "right:1", {"weight": 2, "time": 1000})
        assert dict(gw.load(each).storage.read().nodes) == {
            "left:1": {"name": "Ann Lee", "kind": "person"},
            "left:2": {"name": "Bo", "kind": "person"},
            "right:1": {"kind": "club"},
        }


def test_a_matrix_that_is_not_square_has_two_kinds_of_node(write):
    assert links(write("m.mtx", "%MatrixMarket matrix coordinate pattern general\n1 2 1\n1 1\n")) == [
        ("row:1", "column:1", {})
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Made on Monday\n\n1\t2\n2\t3\n3\t1\n",
        "The links of my town\n1 2\n2 3\n3 1\n",
        "Links\nfrom to\n1 2\n2 3\n3 1\n",
    ],
)
def test_a_title_is_no_node(write, text):
    assert list(gw.load(write("list.txt", text)).to_networkx()) == ["1", "2", "3"]


def test_a_field_may_be_empty_or_span_lines(write):
    path = write("list.txt", 'a\tknows\tb\n\tknows\tc\nb\tknows\t"d\ne"\nb\tknows\ta\n')
    assert [link[:2] for link in links(path)] == [("a", "b"), ("b", "d\ne"), ("b", "a")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "a -> b;\nb -> c;\n"),
        ("list.txt", "a <-> b\nb <-> c\n"),
        ("list.txt", "a -> b -> c\n"),
        ("list.txt", "a -> b 5\nb -> c 1\n"),
        ("list.txt", "a -[knows]-> b\nb -[likes]-> c\n"),
        ("list.txt", "('a', 'b'),\n('b', 'c')\n"),
        ("list.txt", "a b # first\nb c\n"),
        ("list.txt", "a: b\nb: c\nc:\n"),
        ("list.txt", "a,b,{'weight': np.float64(1.5), 'x': 1}\nb,c,{}\n"),
        ("list.txt", '"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n'),
        ("list.csv", ",0,1\n0,a,b\n1,b,c\n"),
        ("list.csv", "0,1\na,b\nb,c\n"),
        ("list.sif", "a\tpp\tb\nb\tpp\tc\na\nb\nc\n"),
        (
            "list.jsonl",
            '{"type": "node", "id": "a"}\n' + '{"type": "edge", "source": "a", "target": "b"}\n'
            '{"type": "edge", "source": "b", "target": "c"}',
        ),
        ("list.json", '{"graph": {"nodes": [{"id": "a", "labels": ["P"]}], "edges": [["a", "b"], ["b", "c"]]}}'),
        (
            "list.xml",
            "<!-- line -->\n" * 50 + '<gexf><graph><edge source="a" target="b"/><edge source="b" target="c"/>'
            "</graph></gexf>",
        ),
    ],
)
def test_ways_to_write_two_links(write, name, text):
    graph = gw.load(write(name, text)).to_networkx()
    assert (sorted(graph), sorted(graph.edges)) == (["a", "b", "c"], [("a", "b"), ("b", "c")])


@pytest.mark.parametrize(
    "text",
    [
        "land,2019,2020\nPeru,15,25\nFiji,22,33\n",
        "q1,q2,q3\n1,5,3\n5,1,4\n",
        "address1,address2,town\n1 Main St,Flat 2,Rome\n2 High St,Flat 3,Oslo\n",
        "5.1,3.5,rose\n4.9,3.0,rose\n",
        "year,count\n2019,5\n2020,5\n",
        "product,price\nTea,$3.50\nCake,$3.50\n",
        "first_name,last_name\nAnn,Lee\nBo,Kim\n",
        "text,label\nI loved every minute of this film,good\nIt was a fine way to rest,good\n",
    ],
)
def test_a_table_of_records_is_not_taken_for_links(write, text):
    with pytest.raises(gw.InputError, match=r"--source|--format"):
        gw.load(write("table.csv", text))
