"""Whether an answer, or an edit, is right, wrong or declined."""

from collections import Counter
from itertools import permutations

import graphwright as gw
from graphwright.graph.data import row_of
from graphwright.graph.values import as_text, readable

RIGHT, WRONG, DECLINED = "right", "wrong", "declined"


def plain(value: object) -> object:
    """Numbers to two decimals, and text without case."""
    value = readable(value)
    try:
        return value if value is None or isinstance(value, bool) else round(float(value), 2)
    except TypeError, ValueError:
        return as_text(value).strip().casefold()


def has_table(rows: list, wanted: list) -> bool:
    """Whether some of the columns are the wanted table, as a set of rows."""
    goal, table = {tuple(map(plain, row)) for row in wanted}, [list(map(plain, row)) for row in rows]
    values = {cell for row in goal for cell in row}
    places = [place for place in range(len(table[0]) if table else 0) if all(row[place] in values for row in table)]
    orders = permutations(places, len(wanted[0]))
    return any({tuple(row[place] for place in order) for row in table} == goal for order in orders)


def of_answer(case: dict, declined: bool, rows: list, nodes: list, value: object) -> str:
    if case.get("unanswerable") or case.get("value", "") is None:
        return RIGHT if declined else WRONG
    if declined:
        return DECLINED
    if "nodes" in case:
        return RIGHT if set(case["nodes"]) == set(map(str, nodes)) else WRONG
    wanted = case.get("rows") or [[case["value"]]]
    return RIGHT if has_table(rows, wanted) or has_table([[value]], wanted) else WRONG


def facts_of(graph: gw.Graph) -> Counter:
    snapshot = graph.snapshot()
    names, links, naming = snapshot.texts.names, snapshot.links, snapshot.texts.name_columns
    facts = Counter(("node", name) for name in names)
    for row, name in enumerate(names):
        cells = row_of(snapshot.nodes.columns, row).items()
        facts.update(
            ("cell", name, key.casefold().replace("_", " "), plain(cell)) for key, cell in cells if key not in naming
        )
    ends = zip(links.sources, links.relations, links.targets, strict=True)
    facts.update(("link", names[source], relation, names[target]) for source, relation, target in ends)
    return facts


def of_edit(wanted: dict | None, before: Counter, after: Counter) -> str:
    new, gone = set(after - before), set(before - after)
    if not new and not gone:
        return DECLINED if wanted else RIGHT
    new_nodes, gone_nodes = ({fact[1] for fact in facts if fact[0] == "node"} for facts in (new, gone))
    match wanted:
        case {"set": node, "attribute": name, "value": value}:
            cell = ("cell", node, name.casefold().replace("_", " "), plain(value))
            is_right = new == {cell} and all(fact[:3] == cell[:3] for fact in gone)
        case {"rename": old, "to": name}:
            is_right = (gone_nodes, new_nodes) == ({old}, {name}) and before.total() == after.total()
        case {"link": link}:
            is_right = (new, gone) == ({("link", *link)}, set())
        case {"unlink": link}:
            is_right = (new, gone) == (set(), {("link", *link)})
        case {"relink": link}:
            is_right = new == {("link", *link)} and [fact[:3] for fact in gone] == [("link", *link[:2])]
        case {"add": name}:
            is_right = new_nodes == {name} and not gone
        case {"remove": name}:
            is_right = gone_nodes == {name} and not new
        case {"merge": [other, kept]}:
            is_right = gone_nodes == {other} and all(kept in fact for fact in new) and bool(new)
        case _:
            is_right = False
    return RIGHT if is_right else WRONG
