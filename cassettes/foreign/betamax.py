"""betamax, which took over Ruby VCR's layout and signs its files."""

from ..protocols.loose_json import Loose
from . import ruby_vcr

NAME = "betamax"
read = ruby_vcr.read


def recognises(document: Loose) -> bool:
    """Whether a document has this structure."""
    return ruby_vcr.recognises(document) and document["recorded_with"].text.startswith("betamax")
