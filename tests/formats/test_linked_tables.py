import json

import pytest

import graphwright as gw


@pytest.fixture
def crm(write):
    write("crm/people.csv", "id,name,age,company_id\n1,Ann,2,1\n2,Bo,1,2\n3,Cy,2,\n")
    write("crm/companies.csv", "id,name\n1,Acme\n2,Zeta\n")
    write("crm/attendance.csv", "person_id,deal,role\n1,D1,lead\n2,D1,aide\n")
    return write("crm/deals.csv", 'code,client,helpers,owner_id\nD1,Acme,"Ann; Cy",1\nD2,Zeta,Bo,2\n').parent


def triples(graph):
    return {(source, link["relation"], target) for source, target, link in graph.to_networkx().edges(data=True)}


def test_references_become_relations_and_the_mapping_is_shown(crm, caplog):
    graph = gw.load(crm)
    assert triples(graph) == {
        ("person:1", "company", "company:1"),
        ("person:2", "company", "company:2"),
        ("deal:D1", "client", "company:1"),
        ("deal:D2", "client", "company:2"),
        ("deal:D1", "helpers", "person:1"),
        ("deal:D1", "helpers", "person:3"),
        ("deal:D2", "helpers", "person:2"),
        ("person:1", "attendance", "deal:D1"),
        ("person:2", "attendance", "deal:D1"),
    }
    assert graph.to_networkx().nodes["person:1"] == {"kind": "person", "name": "Ann", "age": 2}
    assert graph.to_networkx()["person:1"]["deal:D1"]["role"] == "lead"
    assert "company_id -[company]-> companies.id" in caplog.text
    assert "owner_id could refer to companies or people" in caplog.text


def test_a_saved_mapping_can_be_edited(crm, tmp_path):
    saved = tmp_path / "mapping.json"
    inferred = triples(gw.load(crm, save_mapping=saved))
    mapping = json.loads(saved.read_text())
    mapping["tables"]["deals"]["references"]["owner_id"] = {"table": "people", "column": "id", "relation": "owned by"}
    saved.write_text(json.dumps(mapping))
    assert triples(gw.load(crm, mapping=saved)) - inferred == {
        ("deal:D1", "owned by", "person:1"),
        ("deal:D2", "owned by", "person:2"),
    }
    saved.write_text(json.dumps(mapping).replace("owner_id", "boss"))
    with pytest.raises(gw.InputError, match="'boss', but deals has"):
        gw.load(crm, mapping=saved)


def test_a_stale_reference_is_kept_and_reported(write, caplog):
    write("data/teams.csv", "id\nT1\n")
    graph = gw.load(write("data/players.csv", "id,team_id\nP1,T1\nP2,T9\n").parent)
    assert triples(graph) == {("P1", "team", "T1")}
    assert graph.to_networkx().nodes["P2"]["team_id"] == "T9"
    assert "'T9'" in caplog.text


def test_from_and_to_are_not_ends_when_they_are_years(crm, write):
    write("crm/jobs.csv", "person_id,company_id,from,to\n3,2,2019,2021\n")
    assert gw.load(crm).to_networkx()["person:3"]["company:2"] == {"relation": "jobs", "from": 2019, "to": 2021}


def references(write, tmp_path, **tables):
    for name, text in tables.items():
        write(f"data/{name}.csv", text.replace(" / ", "\n"))
    gw.load(tmp_path / "data", save_mapping=tmp_path / "mapping.json")
    mapping = json.loads((tmp_path / "mapping.json").read_text())["tables"]
    return {f"{name}.{column}>{to['table']}" for name in mapping for column, to in mapping[name]["references"].items()}


def numbered(header, count, row="{0},x{0}"):
    return " / ".join([header, *(row.format(number, number % 3 + 1) for number in range(1, count + 1))])


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"ovens": "OvenId,Name / 1,a / 2,b", "loaves": "id,OvenId / 1, / 2,1.0 / 3,2.0"}, {"loaves.OvenId>ovens"}),
        (
            {"tbl_departments": numbered("id,name", 4), "desks": "id,dept_no / 1,2 / 2,4"},
            {"desks.dept_no>tbl_departments"},
        ),
        ({"hives": numbered("HvNo,name", 3), "checks": "id,HvNo / 1,2 / 2,2"}, {"checks.HvNo>hives"}),
        (
            {"ports": "code,city / OSL,Oslo / LIS,Lisbon", "trips": "origin,destination / osl,LIS / OSL,LIS"},
            {"trips.origin>ports", "trips.destination>ports"},
        ),
        (
            {"pupils": "id,age / 4711,9 / 5230,9 / 9001,8", "pairs": "a,b / 4711,5230 / 9001,4711"},
            {"pairs.a>pupils", "pairs.b>pupils"},
        ),
        ({"folders": "id,parent_id / 1, / 2,1 / 3,1", "tags": numbered("id,name", 3)}, {"folders.parent_id>folders"}),
        (
            {"staff": numbered("id,name", 4), "sites": numbered("id,name", 4), "jobs": "id,approved_by / 1,4 / 2,3"},
            {"jobs.approved_by>staff"},
        ),
        ({"users": "id,email / 1,a@x / 2,b@x", "logins": "id,user_email / 1,a@x / 2,a@x"}, {"logins.user_email>users"}),
        ({"shops": "id,sales,age / 1,2,1 / 2,1,3", "sales": numbered("id,name", 3)}, set()),
        ({"parcels": numbered("id,status_id", 200, "{0},{1}"), "buyers": numbered("id,name", 200)}, set()),
    ],
)
def test_keys_are_inferred(write, tmp_path, tables, expected):
    assert references(write, tmp_path, **tables) == expected


def test_a_guessed_id_that_repeats_refuses_nothing(write):
    write("data/fields.csv", "field_id,crop\n1,rye\n2,oats\n")
    write("data/harvests.csv", "id,field_id,tons\n7,1,3\n7,2,4\n,2,5\n")
    graph = gw.load(write("data/hauls.csv", "from,to\n1,2\n").parent)
    sql = "SELECT crop, sum(tons), min(id) FROM harvests JOIN fields USING (field_id) GROUP BY 1 ORDER BY 1"
    assert gw.query(graph, sql).rows == [["oats", 9, 7], ["rye", 3, 7]]


def test_the_tables_keep_their_columns(crm):
    graph = gw.load(crm)
    assert gw.query(graph, "FROM deals").rows == [["D1", "Acme", "Ann; Cy", 1], ["D2", "Zeta", "Bo", 2]]
    assert gw.query(graph, "FROM attendance").rows == [[1, "D1", "lead"], [2, "D1", "aide"]]


def test_a_table_of_links_keeps_its_name_and_headers(write):
    graph = gw.load(
        write("ratings.csv", "user,film,stars\n1,1,5\n10,2,3\n"), source="user", target="film", kinds="separate"
    )
    assert gw.query(graph, "SELECT * FROM ratings WHERE user > 2").rows == [[10, 2, 3]]


def test_ends_that_pandas_wrote_as_floats_find_their_nodes(write):
    write("g/nodes.csv", "id\n1\n2\n")
    graph = gw.load(write("g/edges.csv", "source,target\n1,2.0\n2,\n").parent).to_networkx()
    assert (list(graph), list(graph.edges)) == (["1", "2"], [("1", "2")])
