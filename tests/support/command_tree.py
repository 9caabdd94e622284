"""The real command tree, and the examples in its help."""

import inspect
import re
import shlex

import click

from fieldtape.cli import main


def _walk(context):
    yield context.command_path, context.command
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            yield from _walk(click.Context(group.get_command(context, name), context, name))


TREE = dict(_walk(click.Context(main, info_name="fieldtape")))
COMMANDS = {path: command for path, command in TREE.items() if not isinstance(command, click.Group)}


def options(command):
    return [each for each in command.params if isinstance(each, click.Option) and not each.hidden]


def flags(command):
    return {flag for option in options(command) for flag in (*option.opts, *option.secondary_opts)}


def example(command):
    found = re.search(r"Example:\n((?:  .*\n?)+)", inspect.cleandoc(command.help))
    return [line.strip() for line in found[1].splitlines()] if found else []


def parse(line):
    """The command that a shell line gives fieldtape. Click raises if a flag or an argument is wrong."""
    words = shlex.split(re.split(r" [>|] ", line[line.index("fieldtape ") :])[0], comments=True)
    path = words.pop(0)
    while path not in COMMANDS:
        path += f" {words.pop(0)}"
        assert path in TREE, line
    command = COMMANDS[path]
    given, extra, _ = command.make_parser(context := click.Context(command)).parse_args(words)
    assert not extra, line
    for parameter in command.params:
        is_given = isinstance(value := given.get(parameter.name), str | list | tuple) and value
        assert is_given or not parameter.required, line
        if is_given and isinstance(parameter.type, click.Choice):
            parameter.type_cast_value(context, value)
    return path
