"""Run the command as `python -m fieldtape.cli`."""

from . import main

main(prog_name="fieldtape")
