"""`fieldtape capture model`."""

from typing import Any

import click

from ...capture.one_off import OneOff
from ...capture.prompt import APIS, Prompt, capture_prompt
from ...cassettes.text import to_text
from ...cassettes.writing import Saved
from ..terminal import out
from .shared import captures


@click.command("model")
@click.argument("name")
@click.option(
    "--api", type=click.Choice(list(APIS), case_sensitive=False), default="openai", show_default=True
)
@click.option("--base-url", metavar="URL", help="The server, as its SDK takes it.  [default: the provider's]")
@click.option("--model", required=True, metavar="MODEL", help="The model to ask.")
@click.option("--prompt", required=True, metavar="TEXT", help="The user's message.")
@click.option("--system", metavar="TEXT", help="A system prompt.")
@click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="The longest answer.")
@click.option("--stream", is_flag=True, help="Ask for a streamed answer.")
@captures
def command(capture: OneOff, **given: Any) -> Saved:
    """Send one prompt to a model, show its answer, and store the call as the cassette NAME.

    \b
    Example:
      fieldtape capture model greeting --api openai --model gpt-4.1 --prompt 'Say hello'

    The key comes from OPENAI_API_KEY or ANTHROPIC_API_KEY. The SDK's plain call replays from it.
    """
    saved = capture_prompt(capture, Prompt(**given))
    [call] = saved.interactions
    out(call.model.text if call.model and call.model.answered else to_text(call.body))
    return saved
