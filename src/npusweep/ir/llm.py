"""The `llm` key of a model's entry, which gives a language model a prefill row and a decode row."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from npusweep.formats.section import Section

MAX_TOKENS = 2**20

Phase = Literal["prefill", "decode"]


class LlmStep(BaseModel):
    """A single inference of a language model.

    `tokens` is the length of the prompt for `prefill`, and the length of the key-value cache for `decode`.
    """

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
    """The token counts at which a language model is simulated.

    `context_tokens` is the length of the cache during decoding. By default it equals `prompt_tokens`, so the
    decoded token is the first one after the prompt.
    """

    prompt_tokens: Annotated[int, Field(ge=1, le=MAX_TOKENS)]
    context_tokens: Annotated[int, Field(ge=0, le=MAX_TOKENS)] | None = None

    @property
    def steps(self) -> tuple[LlmStep, LlmStep]:
        context_tokens = self.prompt_tokens if self.context_tokens is None else self.context_tokens
        return LlmStep(phase="prefill", tokens=self.prompt_tokens), LlmStep(
            phase="decode", tokens=context_tokens
        )
