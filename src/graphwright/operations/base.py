"""What the arguments and results of all operations share."""

from collections.abc import Hashable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, ValidationError, WithJsonSchema

from graphwright.errors import InputError
from graphwright.operations.display import as_html

MOST_RESULTS = 1_000_000


def _one_node(node: object) -> object:
    if not isinstance(node, Hashable):
        raise ValueError("Give the id or name of one node")
    return node


# In Python an id is the very object that the graph has. In JSON it is a string.
Node = Annotated[
    Any,
    AfterValidator(_one_node),
    PlainSerializer(str, when_used="json-unless-none"),
    WithJsonSchema({"type": "string"}),
]
Top = Annotated[int, Field(ge=1, le=MOST_RESULTS)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise explained(error) from None


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, arbitrary_types_allowed=True, ser_json_inf_nan="null")

    def _repr_html_(self) -> str:
        return as_html(self.model_dump(mode="json"))


def explained(error: ValidationError) -> InputError:
    problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}".removeprefix(": ") for each in error.errors())
    return InputError("; ".join(problems).replace("Value error, ", "") + ".")
