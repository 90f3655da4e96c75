"""Every tool, for LangChain, MCP and the page alike."""

from collections.abc import Sequence

from graphwright.errors import InputError
from graphwright.extraction.extract import ExtractArguments, extract_text
from graphwright.operations import (
    align,
    analysis,
    classify,
    describe,
    duplicates,
    edits,
    history,
    inspection,
    link_query,
    links,
    node_query,
    paths,
    vectors,
)
from graphwright.operations.measures import MEASURES
from graphwright.tools import extraction_lines  # noqa: F401  (it registers a wording)
from graphwright.tools.adapter import ToolSpec

TOOLS = (
    ToolSpec(
        "describe_graph",
        "Count the graph's nodes and links, and list its attributes, relations and most linked nodes.",
        describe.DescribeArguments,
        describe.describe,
    ),
    ToolSpec(
        "inspect_node",
        "Show one node's attributes, and its links by relation.",
        inspection.InspectArguments,
        inspection.inspect_node,
        paged=True,
    ),
    ToolSpec(
        "query_nodes",
        "Start at some nodes or all, take steps that follow links, filter or rank, then list, count or sum up the "
        f"nodes that remain. These measures can be used like attributes: {', '.join(MEASURES)}. "
        'For example, to count the friends of Ada who are over 30: {"start": ["Ada"], "steps": [{"follow": "friend"}, '
        '{"attribute": "age", "op": ">", "value": 30}], "report": "count"}.',
        node_query.QueryNodesArguments,
        node_query.query_nodes,
        paged=True,
    ),
    ToolSpec(
        "query_links",
        "List, count, rank or sum up links, see if two nodes are linked directly, or give a link's attribute.",
        link_query.QueryLinksArguments,
        link_query.query_links,
        paged=True,
    ),
    ToolSpec(
        "find_path",
        "Between two nodes: the shortest or lightest path, whether any path exists, or the maximum flow.",
        paths.PathArguments,
        paths.find_path,
    ),
    ToolSpec(
        "analyse_graph",
        "Answer a question about the shape of the whole graph.",
        analysis.AnalyseArguments,
        analysis.analyse,
        paged=True,
    ),
    ToolSpec(
        "find_similar",
        "Find the nodes most like a node in text and structure, or closest to a description in words.",
        vectors.SimilarArguments,
        vectors.find_similar,
        paged=True,
    ),
    ToolSpec("embed", "Compute a vector for each node.", vectors.EmbedArguments, vectors.embed),
    ToolSpec(
        "suggest_links",
        "List the likeliest missing links of a node or the whole graph, with confidence and evidence. Adds nothing.",
        links.SuggestArguments,
        links.suggest_links,
        paged=True,
    ),
    ToolSpec(
        "explain_link",
        "Say how likely one missing link is, and why. Adds nothing.",
        links.ExplainArguments,
        links.explain_link,
    ),
    ToolSpec(
        "train_aligner",
        "Train a text model and a GNN to agree. It takes a while. find_similar, embed and classify then use it.",
        align.AlignArguments,
        align.train_aligner,
    ),
    ToolSpec(
        "classify",
        "Predict labels for the nodes that have none, from examples or from the classes' names. Writes nothing.",
        classify.ClassifyArguments,
        classify.classify,
        paged=True,
    ),
    ToolSpec(
        "find_duplicates",
        "List pairs of nodes that may be the same. Merges nothing.",
        duplicates.DuplicatesArguments,
        duplicates.find_duplicates,
        paged=True,
    ),
    ToolSpec("history", "List the latest edits.", history.HistoryArguments, history.history, paged=True),
    ToolSpec("add_edge", "Add a link between two nodes that exist.", edits.LinkArguments, edits.add_edge, "adds"),
    ToolSpec("add_node", "Add a node.", edits.AddNodeArguments, edits.add_node, "adds"),
    ToolSpec("change_edge", "Set a link's attributes.", edits.ChangeLinkArguments, edits.change_edge, "destroys"),
    ToolSpec("change_node", "Set a node's attributes.", edits.ChangeNodeArguments, edits.change_node, "destroys"),
    ToolSpec("remove_edge", "Remove a link.", edits.LinkArguments, edits.remove_edge, "destroys"),
    ToolSpec("remove_node", "Remove a node and its links.", edits.NodeArguments, edits.remove_node, "destroys"),
    ToolSpec(
        "merge_nodes",
        "Merge a duplicate into another node, which takes over its links and names.",
        edits.MergeArguments,
        edits.merge_nodes,
        "destroys",
    ),
    ToolSpec(
        "write_labels",
        "Classify, and write the labels to the nodes.",
        classify.WriteLabelsArguments,
        classify.write_labels,
        "adds",
    ),
    ToolSpec(
        "write_vectors",
        "Embed, and write the vectors to the nodes.",
        vectors.WriteVectorsArguments,
        vectors.write_vectors,
        "destroys",
    ),
    ToolSpec(
        "extract_facts",
        "Add the facts that a text states to the graph, each with its quote.",
        ExtractArguments,
        extract_text,
        "destroys",
    ),
    ToolSpec("undo", "Reverse an edit.", history.UndoArguments, history.undo, "destroys"),
)
BY_NAME = {spec.name: spec for spec in TOOLS}


def chosen_tools(names: Sequence[str] | None, read_only: bool) -> list[ToolSpec]:
    if unknown := [name for name in names or () if name not in BY_NAME]:
        raise InputError(f"No tool is called {unknown[0]!r}. There are: {', '.join(BY_NAME)}.")
    specs = TOOLS if names is None else [BY_NAME[name] for name in dict.fromkeys(names)]
    return [spec for spec in specs if spec.effect == "reads" or not read_only]
