"""Read betamax's cassettes, which have Ruby VCR's layout and name betamax in `recorded_with`."""

from ..protocols.loose_json import LooseJson
from . import ruby_vcr

NAME = "betamax"
read = ruby_vcr.read


def recognises(document: LooseJson) -> bool:
    """Whether a document has this structure."""
    return ruby_vcr.recognises(document) and document["recorded_with"].text.startswith("betamax")
