"""`fieldtape capture model`."""

from typing import Any

import click

from ....capture.commands.common import CaptureSession
from ....capture.commands.model import APIS, Prompt, capture_prompt
from ....cassettes._base.text import to_text
from ....cassettes.store.writing import Saved
from ... import completion, options
from ...output.terminal import out, say
from .shared import capture_options, destination


@click.command("model")
@destination
@click.option(
    "--api",
    type=click.Choice(list(APIS), case_sensitive=False),
    default="openai",
    help="The API to speak.  [default: openai]",
)
@click.option(
    "--base-url",
    metavar="URL",
    help="The server, as its SDK takes it.  "
    "[default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL, or the provider's]",
)
@click.option("--model", required=True, metavar="MODEL", help="The model to ask.")
@click.option("--prompt", metavar="TEXT", help="The user's message.")
@click.option(
    "--cases",
    metavar="FILE.jsonl",
    shell_complete=completion.files,
    help="A golden set: one JSON object a line, each with a prompt.",
)
@click.option("--system", metavar="TEXT", help="A system prompt.")
@click.option(
    "--max-tokens", type=options.number(1), metavar="N", help="Limit the answer to this many tokens."
)
@click.option("--stream", is_flag=True, help="Ask for a streamed answer.")
@capture_options()
def command(capture: CaptureSession, cases: str | None, **given: Any) -> Saved:
    """Send one prompt or a set of cases to a model, and store the calls as the cassette NAME.

    \b
    Example:
      fieldtape capture model hello --api openai --model gpt-4.1 --prompt 'Say hello'

    The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY. The SDK's plain call replays from it.
    Exits 0 once saved, and 1 if the capture is left pending.
    """
    if (cases is None) == (given["prompt"] is None):
        raise click.UsageError("Give either --prompt TEXT or --cases FILE.jsonl.")
    if cases:
        from ....capture.commands.golden_set import capture_cases

        return capture_cases(capture, Prompt(**given), cases, say)
    saved = capture_prompt(capture, Prompt(**given))
    for call in saved.interactions:
        out(call.model.text if call.model and call.model.answered else to_text(call.body))
    return saved
