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
