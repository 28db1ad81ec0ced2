"""At least one example node for each operator that has an expansion, with its MACs in closed form."""

from expansion_examples.attention import ATTENTION, RECURRENCES
from expansion_examples.convolutions import CONVOLUTIONS
from expansion_examples.pointwise import NORMALISATIONS_AND_EMBEDDINGS, POINTWISE
from expansion_examples.products import PRODUCTS

EXAMPLES = [*CONVOLUTIONS, *PRODUCTS, *POINTWISE, *NORMALISATIONS_AND_EMBEDDINGS, *ATTENTION, *RECURRENCES]
