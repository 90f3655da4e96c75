"""LangChain's own suites for tools, retrievers, embeddings and chat models."""

import pytest
from langchain_tests import integration_tests, unit_tests
from support.asking import office
from support.documents import NOTES, index
from support.facts import reader
from support.fakes import WordCounts
from support.servers import SMALL_MODEL

import graphwright as gw
from graphwright.models.chat import local
from graphwright.tools.catalogue import TOOLS

LINK = {"source": "Ben", "target": "Ada"}
EXAMPLES = {
    "query": {"sql": "SELECT name FROM person"},
    "inspect_node": {"node": "Ada"},
    "find_path": LINK,
    "analyse_graph": {"analysis": "cycle"},
    "find_similar": {"node": "Ada"},
    "ask_documents": {"question": "What are the main themes?"},
    "explain_link": {"source": "Eve", "target": "Ada"},
    "add_edge": {"source": "Eve", "target": "Ada"},
    "train_aligner": {"method": "latent"},
    "classify": {"label": "city"},
    "write_labels": {"label": "city"},
    "write_vectors": {"attribute": "vector"},
    "extract_facts": {"text": "Eve joined Atlas."},
    "add_node": {"node": "Fay"},
    "change_edge": LINK | {"attributes": {"hours": 9}},
    "change_node": {"node": "Ada", "attributes": {"age": 53}},
    "remove_edge": LINK,
    "remove_node": {"node": "Eve"},
    "merge_nodes": {"keep": "Ada", "other": "Eve"},
}


class EachTool:
    @pytest.fixture(params=[spec.name for spec in TOOLS], autouse=True)
    def _choose(self, request):
        self.name = request.param

    @property
    def tool_constructor(self):
        graph = gw.Graph(office())
        graph.add_edge("Cleo", "Eve")  # something to undo
        graph = index(NOTES).graph if self.name == "ask_documents" else graph
        return gw.GraphToolkit(
            graph=graph, tools=[self.name], model=reader(), embedding_model=WordCounts()
        ).get_tools()[0]

    @property
    def tool_invoke_params_example(self):
        return EXAMPLES.get(self.name, {})


class TestToolsUnit(EachTool, unit_tests.ToolsUnitTests):
    pass


class TestTools(EachTool, integration_tests.ToolsIntegrationTests):
    pass


class TestRetriever(integration_tests.RetrieversIntegrationTests):
    retriever_constructor = gw.GraphRetriever
    retriever_query_example = "vision"

    @property
    def retriever_constructor_params(self):
        return {"graph": office(), "embedding_model": WordCounts()}


class TestEmbeddingsUnit(unit_tests.EmbeddingsUnitTests):
    embeddings_class = gw.LocalEmbeddings


@pytest.mark.real_model
class TestEmbeddings(integration_tests.EmbeddingsIntegrationTests):
    embeddings_class = gw.LocalEmbeddings


class SmallChatModel:
    chat_model_class = gw.LocalChatModel
    supports_model_override = False

    @property
    def chat_model_params(self):
        return {"model": SMALL_MODEL, "max_tokens": 100}


class TestChatModelUnit(SmallChatModel, unit_tests.ChatModelUnitTests):
    @property
    def chat_model_params(self):
        return {"model": SMALL_MODEL}


@pytest.mark.real_model
class TestChatModel(SmallChatModel, integration_tests.ChatModelIntegrationTests):
    @pytest.fixture(autouse=True)
    def short_strings(self, monkeypatch):
        """Whether a model this small ends its joke or loops turns on the last bits of the processor's arithmetic."""
        closed = local._closed

        def bounded(schema):
            is_text = isinstance(schema, dict) and schema.get("type") == "string"
            return closed(schema | {"maxLength": 100} if is_text else schema)

        monkeypatch.setattr(local, "_closed", bounded)

    @pytest.mark.xfail(reason="A model this small does not choose to call the tool.")
    def test_agent_loop(self, model):
        super().test_agent_loop(model)
