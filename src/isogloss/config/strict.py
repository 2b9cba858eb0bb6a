from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Strict(BaseModel):
    """Settings in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        validate_default=True,
        frozen=True,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
    )


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


OneOrMore = Annotated[list[str], BeforeValidator(_listed, json_schema_input_type=str | list[str] | None)]
