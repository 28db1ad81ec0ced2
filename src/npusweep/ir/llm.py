"""The `llm` key of a model's entry, and the two rows that it stands for."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from npusweep.formats.section import Section

MAX_TOKENS = 2**20

Phase = Literal["prefill", "decode"]


class LlmStep(BaseModel):
    """One inference of a decoder. `tokens` is the prompt's length, or for `decode` the cache's."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    phase: Phase
    tokens: int

    @property
    def new_tokens(self) -> int:
        return self.tokens if self.phase == "prefill" else 1

    @property
    def cached_tokens(self) -> int:
        return 0 if self.phase == "prefill" else self.tokens


class Llm(Section):
    """Without `context_tokens`, the token that is decoded is the first after the prompt."""

    prompt_tokens: Annotated[int, Field(ge=1, le=MAX_TOKENS)]
    context_tokens: Annotated[int, Field(ge=0, le=MAX_TOKENS)] | None = None

    @property
    def steps(self) -> tuple[LlmStep, LlmStep]:
        context_tokens = self.prompt_tokens if self.context_tokens is None else self.context_tokens
        return LlmStep(phase="prefill", tokens=self.prompt_tokens), LlmStep(
            phase="decode", tokens=context_tokens
        )
