import csv
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import graphwright as gw

LIBRARY = """
    CREATE TABLE Librarians (Badge INTEGER PRIMARY KEY, GivenName, Surname, Mentor REFERENCES librarians, kind);
    CREATE TABLE Shelves (room_no INT, shelf_no INT, height REAL, PRIMARY KEY (room_no, shelf_no));
    CREATE TABLE Books (
        book_id INTEGER PRIMARY KEY, bookTitle TEXT, price, room_no INT, shelf_no INT, lost TEXT,
        FOREIGN KEY (room_no, shelf_no) REFERENCES Shelves
    );
    CREATE TABLE Loans (book_id REFERENCES Books, badge REFERENCES Librarians (Badge), due TEXT, relation TEXT);
    CREATE TABLE Covers (book_id INTEGER PRIMARY KEY REFERENCES Books, image BLOB);
    CREATE TABLE Moves (book_id REFERENCES Books, giver REFERENCES Librarians, taker REFERENCES Librarians);
    CREATE TABLE Visits (hour INT, count INT);
    CREATE TABLE Wishes (wish_id INTEGER PRIMARY KEY, book_id REFERENCES Books, other REFERENCES Nowhere);
    CREATE VIEW Cheap AS SELECT * FROM Books WHERE price < 5;
    INSERT INTO Librarians VALUES (1, 'Ines', 'Roth', NULL, 'senior'),
        (2, 'Omar', 'Diaz', 1, NULL), (3, 'Pia', 'Ng', 9, NULL);
    INSERT INTO Shelves VALUES (1, 1, 0.5), (1, 2, 1.5), (2, 1, 0.5);
    INSERT INTO Books VALUES (1, 'Tides', 4, 1, 2, NULL), (2, 'Moss', 7.5, 2, 1, NULL),
        (3, 'Salt', NULL, 2, NULL, NULL);
    INSERT INTO Loans VALUES (1, 1, 'soon', 'a'), (1, 1, 'late', 'b'), (2, NULL, 'never', NULL),
        (8, 2, 'soon', NULL);
    INSERT INTO Covers VALUES (2, x'00ff');
    INSERT INTO Moves VALUES (1, 1, 2), (1, 2, 1), (1, 1, 2);
    INSERT INTO Visits VALUES (9, 4), (9, 4), (10, NULL);
"""
TABLES = ["Librarians", "Shelves", "Books", "Loans", "Covers", "Moves", "Visits", "Wishes"]


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(tmp_path / "library.db")) as database:
        database.executescript(LIBRARY)
    return tmp_path / "library.db"


@pytest.fixture
def store(path):
    gw.save(gw.load(path), path.with_suffix(".gw"))
    return gw.load(path.with_suffix(".gw"))


def in_sqlite(path, sql):
    with closing(sqlite3.connect(path)) as database:
        cursor = database.execute(sql)
        return [column[0] for column in cursor.description], cursor.fetchall()


def test_declared_keys_become_links(path, caplog):
    graph = gw.load(path)
    links = Counter((a, own["relation"], b) for a, b, own in graph.to_networkx().edges(data=True))
    assert links[("book:1", "Loans", "librarian:1")] == 2
    assert {
        ("librarian:2", "mentor", "librarian:1"),
        ("book:1", "shelve", "shelve:1,2"),
        ("cover:2", "book", "book:2"),
    } < set(links)
    assert (graph.name_of("librarian:1"), graph.name_of("book:2")) == ("Ines Roth", "Moss")
    for remark in "Cheap", "does not lead to one row of Nowhere", "2 of its rows lack an end", "such as '9'":
        assert remark in caplog.text


@pytest.mark.parametrize("table", TABLES)
def test_every_table_comes_back_whole_from_a_store(path, store, table):
    columns, rows = in_sqlite(path, f"SELECT * FROM {table}")
    result = gw.query(store, f"SELECT * FROM {table}")
    assert (result.columns, Counter(map(tuple, result.rows))) == (columns, Counter(rows))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT bookTitle, height FROM Books NATURAL JOIN Shelves ORDER BY 1",
        "SELECT b.bookTitle, count(*) FROM Books b JOIN Loans USING (book_id) GROUP BY b.book_id ORDER BY b.price",
        "SELECT a.Surname FROM Librarians a JOIN Librarians b ON a.Mentor = b.Badge",
        "SELECT Badge FROM Librarians WHERE Surname = \"Roth\" OR `GivenName` LIKE 'om%'",
        "SELECT book_id FROM Books WHERE book_id NOT IN (SELECT book_id FROM Loans)",
        "SELECT DISTINCT * FROM Visits ORDER BY hour",
        "SELECT [bookTitle] FROM [Books] WHERE bookTitle <> '[Moss]' ORDER BY 1 LIMIT 1, 5",
        "SELECT CAST(price AS INTEGER), CAST(-price AS INT), CAST(price AS REAL) / 7, max(price, 5) FROM Books LIMIT 2",
        "SELECT CAST(2.12345 AS NUMERIC), substr(date('2024-03-05'), 1, 7), 1 AS [2024 Weight (kg)]",
        "SELECT total(price), avg(price > 5), CAST('7.9' AS INTEGER) FROM Books",
        "SELECT count(*) FROM Books WHERE date('2024-01-15', 'start of month', '+1 month', '-1 day') = '2024-01-31'",
        "SELECT strftime('%s', '2024-01-02') - strftime('%s', '2024-01-01'), strftime('%Y', 1e9, 'unixepoch')",
        "SELECT Badge FROM Librarians WHERE EXISTS (SELECT 1 FROM Books WHERE kind = 'senior')",
    ],
)
def test_sql_for_the_source_gives_the_same_rows(path, store, sql):
    assert list(map(tuple, gw.query(store, sql).rows)) == in_sqlite(path, sql)[1]


def test_keys_follow_edits(store):
    with store.edit() as edit:
        edit.remove_link("Omar Diaz", "Ines Roth")
        edit.add_link("Ines Roth", "Pia Ng", "Mentor")
        edit.add_link("Salt", "Pia Ng", "loans")
        edit.change_node("Pia Ng", {"desk": 4})
    assert gw.query(store, "SELECT Badge, Mentor, desk FROM Librarians").rows == [
        [1, 3, None],
        [2, None, None],
        [3, 9, 4],
    ]
    assert gw.query(store, "SELECT badge FROM Loans WHERE book_id = 3").rows == [[3]]
    store.add_edge("Ines Roth", "Omar Diaz", "mentor")
    assert "several mentor links" in gw.query(store, "SELECT Mentor FROM Librarians").notes[0]


def test_a_key_stands_for_its_node(store):
    assert gw.query(store, "SELECT Badge FROM Librarians JOIN mentor ON target = Badge").nodes == ["librarian:1"]
    assert gw.query(store, "SELECT name FROM reach((SELECT Badge FROM Librarians), 1, 'mentor')").rows == [
        ["Ines Roth"]
    ]
    assert gw.query(store, "SELECT degree(Badge, 'Loans') FROM librarian WHERE _id = 'Ines Roth'").rows == [[2]]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT n.name FROM Librarians l JOIN nodes n ON n.id = l.Mentor",
        "SELECT name FROM Librarians WHERE id = 1",
        "WITH k AS (SELECT Badge FROM Librarians LIMIT 1) SELECT name FROM nodes JOIN k ON id = k.Badge",
        "SELECT name FROM nodes WHERE id IN (SELECT id FROM Librarians WHERE Badge = 1)",
    ],
)
def test_a_key_is_found_among_ids(store, sql):
    assert gw.query(store, sql).rows == [["Ines Roth"]]


def test_a_name_of_no_node_is_pointed_out(store):
    assert gw.query(store, "SELECT * FROM links WHERE source = 'Inez'").notes == ["No node is called 'Inez'."]


@pytest.mark.parametrize(("name", "cause"), [("mentor", "the relation mentor"), ("book_id", "part of the node's id")])
def test_a_key_is_not_set_as_an_attribute(store, name, cause):
    with pytest.raises(gw.InputError, match=cause), store.edit() as edit:
        edit.change_node("Omar Diaz" if name == "mentor" else "Moss", {name: 3})


def test_keys_stay_in_order_beside_a_node_that_has_none(store):
    with store.edit() as edit:
        edit.add_node("book:10", {"kind": "book"})
        edit.add_node("Atlas", {"kind": "book"})
    assert gw.query(store, "SELECT max(book_id) FROM Books").rows == [[10]]


def test_an_edit_stays_with_its_row_where_rows_have_no_key(path, store):
    with store.edit() as edit:
        edit.change_node("visit:3", {"note": "quiet"})
        edit.change_node("move:2", {"note": "back"})
        edit.remove_node("visit:1")
    for hour in 7, 6:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(
                f"INSERT INTO Visits (rowid, hour, count) VALUES ({hour - 8}, {hour}, 1);"
                f"INSERT INTO Moves (rowid, book_id, giver, taker) VALUES ({hour - 8}, 2, 1, 3)"
            )
        assert gw.update(store, gw.load(path)).conflicts == []
    visits = gw.query(store, "SELECT hour, note FROM Visits ORDER BY 1").rows
    assert visits == [[6, None], [7, None], [9, None], [10, "quiet"]]
    assert gw.query(store, "SELECT book_id, giver FROM Moves WHERE note = 'back'").rows == [[1, 2]]


def test_an_update_brings_new_tables(path, store):
    watcher = gw.load(path.with_suffix(".gw"))
    gw.describe(watcher)
    with closing(sqlite3.connect(path)) as database:
        database.executescript("CREATE TABLE Rooms (room_id INTEGER PRIMARY KEY); INSERT INTO Rooms VALUES (5)")
    gw.update(store, gw.load(path))
    for graph in store, watcher, gw.load(path.with_suffix(".gw")):
        assert gw.query(graph, "SELECT room_id FROM Rooms").rows == [[5]]


def test_the_same_tables_as_files_get_the_same_ids(path, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for table in "Librarians", "Shelves", "Books", "Visits":
        columns, rows = in_sqlite(path, f"SELECT * FROM {table}")
        with (folder / f"{table}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([columns, *rows])
    from_files = gw.load(folder).to_networkx()
    assert set(from_files) < set(gw.load(path).to_networkx())
    assert set(from_files.edges) == {("book:1", "shelve:1,2"), ("book:2", "shelve:2,1")}


def test_a_file_without_declared_keys_is_read_like_a_folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "g.sqlite")) as database:
        database.executescript(
            "CREATE TABLE nodes (id, name); CREATE TABLE edges (src, dst);"
            "INSERT INTO nodes VALUES (1, 'a'), (2, 'b'); INSERT INTO edges VALUES (1, 2)"
        )
    assert gw.query(gw.load(tmp_path / "g.sqlite"), "SELECT src, dst, target_name FROM edges").rows == [[1, 2, "b"]]


@pytest.mark.parametrize(("content", "cause"), [(b"", "has no tables"), (b"not a database" * 99, "as SQLite")])
def test_what_is_no_database_is_refused(write, content, cause):
    with pytest.raises(gw.InputError, match=cause):
        gw.load(write("broken.db", content))
