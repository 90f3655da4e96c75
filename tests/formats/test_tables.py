from datetime import date, datetime

import pytest

import graphwright as gw
from graphwright.formats.tables.queries import read_queries


def links(path, **options):
    return list(gw.load(path, **options).storage.read().each_link())


def nodes(path, **options):
    return dict(gw.load(path, **options).storage.read().nodes)


@pytest.mark.parametrize(
    "text",
    [
        'source,target,weight\nZoë,"B, Inc",1.5\n',
        "source;target;weight\r\nZoë;B, Inc;1,5\r\n",
        "From\tTo\tweight\rZoë\tB, Inc\t1.5\r",
        "sep=;\nsource;target;weight\nZoë;B, Inc;1,5",
        'Who knows whom,,\nExported: today\n\n Source , Target , weight\n,,\nZoë, "B, Inc" , 1.5\n\n',
        'source,target,weight,\n---,---,---\n# a remark\nZoë,"B, Inc",1.5,\nTotal,,1.5,\n',
        '~from,~to,weight:double\nZoë,"B, Inc",1.5\n',
        ':START_ID,:END_ID,weight:float\nZoë,"B, Inc",1.5\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_table_reads_the_same_however_it_was_saved(write, text, encoding):
    assert links(write("edges.csv", text, encoding)) == [("Zoë", "B, Inc", {"weight": 1.5})]


def test_another_encoding_can_be_named(write):
    assert links(write("edges.csv", "source,target\nМир,Да\n", "koi8-r"), encoding="koi8-r") == [("Мир", "Да", {})]


def test_ids_stay_as_typed(write):
    assert list(nodes(write("edges.csv", "source,target\n007,NA\n1.10,null\n7,1.1\n"))) == [
        "007",
        "1.10",
        "7",
        "NA",
        "null",
        "1.1",
    ]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "-2", "NA"], [1, -2, None]),
        (["1,5", "1.234,5"], [1.5, 1234.5]),
        (["1,234.5", "1e3"], [1234.5, 1000.0]),
        (["1 234", "5"], [1234, 5]),
        (["TRUE", "false"], [True, False]),
        (["02134", "10001"], ["02134", "10001"]),
        (["NA", "EU"], ["NA", "EU"]),
        (["12345678901234567890"], ["12345678901234567890"]),
        (["2024-02-01"], [date(2024, 2, 1)]),
        (["01.02.2024"], [date(2024, 2, 1)]),
        (["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["01/02/2024", "01/13/2024"], [date(2024, 1, 2), date(2024, 1, 13)]),
        (["3 Feb 2024"], [date(2024, 2, 3)]),
        (["2024-02-01 10:30"], [datetime(2024, 2, 1, 10, 30)]),
    ],
)
def test_attributes_get_their_type(write, cells, values):
    path = write("edges.tsv", "source\ttarget\tx\n" + "".join(f"a\tb\t{cell}\n" for cell in cells))
    read = [link.attributes.get("x") for link in links(path)]
    assert read == values
    assert list(map(type, read)) == list(map(type, values))


@pytest.mark.parametrize(("cell", "cause"), [("01/02/2024", "day or the month"), ("1,234", "thousands")])
def test_an_ambiguous_column_stays_text_and_says_why(write, caplog, cell, cause):
    assert links(write("edges.csv", f'source,target,x\na,b,"{cell}"\n'))[0].attributes == {"x": cell}
    assert cause in caplog.text


def test_a_folder_joins_nodes_and_edges_and_ignores_the_rest(write):
    write("graph/nodes.csv", "id,name,age\n1,Ann,30\n2,Bo,\n3,Cy,5\n")
    write("graph/test.csv", "source,target\n2,3\n")
    folder = write("graph/edges.csv", "source,relation,target\n1,knows,2\n2,knows,1\n1,likes,2\n").parent
    assert nodes(folder) == {"1": {"name": "Ann", "age": 30}, "2": {"name": "Bo"}, "3": {"name": "Cy", "age": 5}}
    assert [(*link[:2], link.relation) for link in links(folder)] == [
        ("1", "2", "knows"),
        ("2", "1", "knows"),
        ("1", "2", "likes"),
    ]


def test_links_may_name_their_ends(write):
    listed = write("people.csv", "id,name\n1,Ann\n2,Bo\n")
    assert links(write("edges.csv", "source,target\nAnn,Bo\nBo,Dee\n"), nodes=listed) == [
        ("1", "2", {}),
        ("2", "Dee", {}),
    ]


def test_direction_comes_from_the_table_unless_overridden(write):
    gephi = write("gephi.csv", "Source,Target,Type\na,b,Undirected\n")
    assert not gw.load(gephi).directed
    assert gw.load(gephi, directed=True).directed
    assert gw.load(write("plain.csv", "source,target\na,b\n")).directed
    mixed = write("mixed.csv", "Source,Target,Type\na,b,Undirected\nb,c,Directed\n")
    assert sorted(link[:2] for link in links(mixed)) == [("a", "b"), ("b", "a"), ("b", "c")]


def test_ids_of_two_kinds_are_never_merged_silently(write):
    path = write("ratings.csv", "user_id,film_id\n1,1\n2,1\n")
    columns = {"source": "user_id", "target": "film_id"}
    with pytest.raises(gw.InputError, match="--kinds"):
        gw.load(path, **columns)
    assert nodes(path, **columns, kinds="separate") == {
        "user:1": {"kind": "user"},
        "user:2": {"kind": "user"},
        "film:1": {"kind": "film"},
    }
    assert list(nodes(path, **columns, kinds="same")) == ["1", "2"]


def test_neo4j_id_spaces_stay_apart(write):
    write("export/people_nodes.csv", ":ID(Person),name,:LABEL\n1,Ann,Person\n")
    write("export/film_nodes.csv", ":ID(Film),title,:LABEL\n1,Up,Film\n")
    folder = write(
        "export/relationships.csv", ":START_ID(Person),:END_ID(Film),:TYPE,roles:string[]\n1,1,ACTED_IN,a;b\n"
    ).parent
    assert links(folder) == [("Person:1", "Film:1", {"relation": "ACTED_IN", "roles": ["a", "b"]})]
    assert nodes(folder)["Film:1"] == {"kind": "Film", "title": "Up"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n\n", "is empty"),
        ("customer,product,shop\na,b,c\n", "--source and --target: customer, product, shop"),
        ("town,people\nOslo,700000\n", "--source and --target: town, people"),
        ("user_id,film_id\n1,1\n", "--kinds"),
        ('source,target\na,"b\nc,d\n', "never closed"),
        ('source,target,note\na,b,"5 inch\nc,d,x\ne,f,"y"\n', "line 2 is never closed"),
        ("source,target\na,b\nc,d,e\n", "row 3: 3 cells under 2 headers"),
        ("source,target,x,x\na,b,1,2\n", "two columns called 'x'"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(gw.InputError, match=cause):
        gw.load(write("edges.csv", text))


def test_two_nodes_with_one_id_are_refused(write):
    with pytest.raises(gw.InputError, match="two different rows have the id '1'"):
        gw.load(write("edges.csv", "source,target\n1,2\n"), nodes=write("nodes.csv", "id,name\n1,Ann\n1,Bo\n"))


@pytest.mark.parametrize("odd_row", ["", "\r\n", "x,y\r\n", " x , y ,2,\r\n", "# a remark, with, many, commas\r\n"])
def test_a_large_table_reads_alike_with_and_without_quotes(write, odd_row):
    rows = [f"node {number},node {number % 700},{number / 8}\r\n" for number in range(80_000)]
    text = "Title\r\n\r\nsource,target,weight\r\n" + odd_row + "".join(rows) + odd_row
    plain, quoted = (links(write("edges.csv", each)) for each in (text, text.replace("node 7,", '"node 7",')))
    assert plain == quoted == links(write("edges.csv", text.replace("node 7,", ' "node 7",')))
    assert ("node 79999", "node 199", {"weight": 9999.875}) in plain


def test_neo4j_headers_in_files_of_their_own(write):
    for name, text in {
        "people_header": ":ID,name",
        "people": "1,Ann\n2,Bo",
        "rels_header": ":START_ID,:END_ID",
        "rels": "1,2",
    }.items():
        folder = write(f"import/{name}.csv", text).parent
    assert (nodes(folder)["1"], links(folder)) == ({"name": "Ann"}, [("1", "2", {})])


def test_a_company_called_total_is_no_total(write):
    assert list(nodes(write("companies.csv", "id,name,city\n1,Shell,London\n2,Total,\n"))) == ["1", "2"]


@pytest.mark.parametrize(
    "header",
    [
        "source,relation,target",
        "From,Relationship,To",
        "subject,predicate,object",
        "source_id,relation,target",
        "source,type,target",
        ":START_ID,:TYPE,:END_ID",
        "~from,~label,~to",
    ],
)
def test_queries_have_the_headers_of_links(write, header):
    assert read_queries(write("queries.csv", f"{header}\nAnn,knows,\n,owns,007\n")) == {
        0: {"source": "Ann", "relation": "knows", "target": None},
        1: {"source": None, "relation": "owns", "target": "007"},
    }


@pytest.mark.parametrize("text", ["source_id\nAnn", "id,head,tail\n1,Ann,", "Source,Target,Type\nAnn,,Directed"])
def test_queries_may_have_one_end_and_no_relation(write, text):
    assert read_queries(write("queries.csv", text)) == {0: {"source": "Ann", "relation": None, "target": None}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("V1,V2\nAnn,Bo\n", {"Ann": {}, "Bo": {}}),
        ("hero,rival\nAnn,Bo\nBo,Ann\n", {"Ann": {}, "Bo": {}}),
        ("shop,fruit\nAnn,fig\n", {"Ann": {"kind": "shop"}, "fig": {"kind": "fruit"}}),
        (",home_team,away_team,goals\n0,1,2,3\n1,2,1,0\n", {"1": {}, "2": {}}),
        ("node1,node2\nnode2,node3\n", {"node1": {}, "node2": {}, "node3": {}}),
        ("from,to,from_name,to_name\n1,2,Ann,Bo\n", {"1": {"name": "Ann"}, "2": {"name": "Bo"}}),
    ],
)
def test_the_first_two_columns_are_the_ends_where_that_is_clear(write, text, expected):
    assert nodes(write("table.csv", text)) == expected


@pytest.mark.parametrize(
    ("header", "word", "directed"),
    [
        ("Origen,Destino,Tipo", "No dirigida", False),
        ("Origen,Destino,Tipo", "Dirigida", True),
        ("Ursprung,Ziel,Typ", "Ungerichtet", False),
        ("Source,Target,Type", "Dirigé", True),
        ("源,目标,类型", "无向的", False),
        ("From,To,Direction", "mutual", False),
    ],
)
def test_direction_in_other_languages(write, header, word, directed):
    path = write("table.csv", f"{header}\na,b,{word}\n")
    assert (gw.load(path).directed, links(path)) == (directed, [("a", "b", {})])


@pytest.mark.parametrize(
    ("header", "cell", "value"),
    [
        ("Order Date", "45351", date(2024, 2, 29)),
        ("created_at", "45351.75", datetime(2024, 2, 29, 18)),
        ("date", "1997", 1997),
        ("date_id", "45351", 45351),
        ("candidate", "45351", 45351),
        ("created_by", "45351", 45351),
    ],
)
def test_a_spreadsheets_serial_is_a_date_only_under_such_a_name(write, header, cell, value):
    assert links(write("edges.csv", f"source,target,{header}\na,b,{cell}\n"))[0].attributes == {header: value}


def test_a_number_named_as_a_date_is_written_so_that_it_stays_a_number(write, tmp_path):
    graph = gw.load(write("edges.csv", "source,target,date:int\na,b,45351\n"))
    assert gw.save(graph, tmp_path / "copy.csv") == []


def test_a_large_table_with_cells_of_several_lines(write):
    rows = "".join(f'"n{number}","m","a ""b"",\nc"\n' for number in range(120_000))
    found = links(write("edges.csv", f"source,target,note\n{rows}"))
    assert (len(found), {link.attributes["note"] for link in found}) == (120_000, {'a "b",\nc'})
