"""The tools that an agent gets for one graph."""

from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit
from pydantic import ConfigDict, PrivateAttr

from graphwright.graph.graph import as_graph
from graphwright.operations import describe, edits, links, vectors
from graphwright.operations.workspace import Workspace
from graphwright.tools.adapter import ToolSpec, as_tool

TOOLS = (
    ToolSpec(
        "describe_graph",
        "Count the graph's nodes and links, and list its attributes, relations and most linked nodes.",
        describe.DescribeArguments,
        describe.describe,
    ),
    ToolSpec("add_edge", "Add a link between two nodes that exist.", edits.AddEdgeArguments, edits.add_edge),
    ToolSpec("embed", "Compute a vector for the text of each node.", vectors.EmbedArguments, vectors.embed),
    ToolSpec(
        "find_similar",
        "Find the nodes closest in meaning to a node, or to a description in words.",
        vectors.SimilarArguments,
        vectors.find_similar,
    ),
    ToolSpec(
        "suggest_links",
        "List the likeliest missing links of a node or the whole graph, with confidence and evidence. Adds nothing.",
        links.SuggestArguments,
        links.suggest_links,
    ),
)


class GraphToolkit(BaseToolkit):
    """Tools for a `Graph` or a NetworkX graph. `embedding_model` is a name or any LangChain `Embeddings`."""

    model_config = ConfigDict(extra="forbid")

    graph: Any
    embedding_model: Any = None
    embedding_base_url: str | None = None
    _workspace: Workspace = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        self._workspace = Workspace(
            as_graph(self.graph), embedding_model=self.embedding_model, embedding_base_url=self.embedding_base_url
        )

    def get_tools(self) -> list[BaseTool]:
        return [as_tool(spec, self._workspace) for spec in TOOLS]
