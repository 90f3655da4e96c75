"""A shop's tables, small enough to check by eye, and a model that writes the drafts that it is given."""

from support.fakes import Replying

import graphwright as gw

TABLES = {
    "customers": """customer_id,name,country,born
1,Ines Vidal,Spain,1990-05-01
2,Otto Berg,Norway,1961-02-11
3,Mai Tran,Vietnam,2001-09-30
4,Otto Berg,Spain,1975-07-07
""",
    "products": """product_id,name,category,price,discontinued,brew_seconds
1,Sencha,green,8,0,90
2,Assam,black,5,0,240
3,Lapsang,black,12,1,700
4,Chamomile,herbal,4,0,420
""",
    "orders": """order_id,customer_id,order_date,freight
1,1,2022-03-04,10
2,1,2023-06-20,20
3,2,2023-11-02,40
4,4,2023-12-24,5
""",
    "order_lines": """line_id,order_id,product_id,quantity
1,1,1,2
2,1,2,1
3,2,2,3
4,2,3,1
5,3,2,10
6,4,1,1
""",
    "staff": """staff_id,name,manager_id,salary
1,Rhea Stone,,90
2,Saul Park,1,60
3,Tess Lund,2,70
4,Uri Dahl,2,40
""",
}


def shop(folder):
    for name, text in TABLES.items():
        (folder / f"{name}.csv").write_text(text)
    return gw.load(folder)


def drafting(*drafts):
    """It gives each in turn, and then the last for ever."""
    left = list(drafts)
    return Replying(reply=lambda _: left.pop(0) if len(left) > 1 else left[0])


def answers(graph, questions, *drafts, **settings):
    return gw.ask(graph, questions, model=drafting(*drafts), mode="choices", **settings).answers
