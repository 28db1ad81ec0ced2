"""One node or more of each operator that is spelled out as others, with its MACs in closed form."""

from spelled_examples.attention import ATTENTION, RECURRENCES
from spelled_examples.convolutions import CONVOLUTIONS
from spelled_examples.pointwise import NORMALISATIONS_AND_EMBEDDINGS, POINTWISE
from spelled_examples.products import PRODUCTS

EXAMPLES = [*CONVOLUTIONS, *PRODUCTS, *POINTWISE, *NORMALISATIONS_AND_EMBEDDINGS, *ATTENTION, *RECURRENCES]
