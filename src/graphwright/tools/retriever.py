"""A graph as a LangChain retriever."""

from typing import Any

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import run_in_executor
from pydantic import ConfigDict, Field, PrivateAttr

from graphwright.graph.data import row_of
from graphwright.graph.values import readable
from graphwright.operations.vectors import PassageMatch, SearchArguments, search
from graphwright.prompts.graph_text import SMALLEST_BUDGET, graph_to_text
from graphwright.tools.toolkit import GraphToolkit


class GraphRetriever(BaseRetriever):
    """The `k` nodes that best match a text. Each comes with what lies within `hops`, in about `budget` tokens.

    Where documents are indexed, it gives passages as they are, and `documents` limits them to some files or folders.
    """

    model_config = ConfigDict(extra="forbid")

    graph: Any
    k: int = Field(4, ge=1)
    hops: int = Field(1, ge=0)
    budget: int = Field(400, ge=SMALLEST_BUDGET)
    documents: list[str] = Field([])
    embedding_model: Any = None
    embedding_base_url: str | None = None
    _toolkit: GraphToolkit = PrivateAttr()

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._toolkit = GraphToolkit(
            graph=self.graph, embedding_model=self.embedding_model, embedding_base_url=self.embedding_base_url
        )

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        workspace = self._toolkit.workspace()
        matches = search(
            workspace, SearchArguments(texts={0: query}, top=k or self.k, documents=self.documents)
        ).matches
        graph, documents = workspace.graph.snapshot(), []
        for match in (each for each in matches if each.node in graph.nodes.rows):
            if isinstance(match, PassageMatch):
                known = match.model_dump(include={"name", "score", "page", "start", "end"})
                documents.append(Document(match.text, id=str(match.node), metadata=known | {"source": match.document}))
                continue
            row = graph.nodes.rows[match.node]
            around = graph_to_text(graph, [row], "narrative", self.budget, self.hops)
            linked = self.hops and len(graph.links.touching(row))
            metadata = {
                "name": match.name,
                "score": match.score,
                "attributes": readable(row_of(graph.nodes.columns, row)),
                "surroundings": [graph.nodes.id_strings[other] for other in around.rows if other != row],
            }
            text = graph.texts.documents[row] + (f"\n\n{around.text}" if linked else "")
            documents.append(Document(text, id=graph.nodes.id_strings[row], metadata=metadata))
        return documents

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, k: int | None = None
    ) -> list[Document]:
        return await run_in_executor(None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), k=k)
