import json
import subprocess
from pathlib import Path

from fieldtape import cassettes

SDKS = Path(__file__).parents[2] / "examples/sdks/tests/cassettes/tests/test_sdks"
MATCH = """
import json, sys
from agentevals.trajectory.match import create_trajectory_match_evaluator

match = create_trajectory_match_evaluator(trajectory_match_mode="strict")
ours, without_the_tool = json.load(sys.stdin)
print([match(outputs=ours, reference_outputs=each)["score"] for each in (ours, without_the_tool)])
"""


def test_the_real_agentevals_takes_our_messages(parts):
    recordings = [cassettes.load(path).interactions[-1] for path in sorted(SDKS.glob("*tool*.yaml"))]
    assert len({each.model.api for each in recordings}) > 1
    for messages in (each.model.openai_messages() for each in recordings):
        others = [{**each, "tool_calls": []} if "tool_calls" in each else each for each in messages]
        said = subprocess.check_output(
            [parts / "evals/bin/python", "-c", MATCH], input=json.dumps([messages, others]), text=True
        )
        assert said == "[True, False]\n"
