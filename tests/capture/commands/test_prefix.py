"""The flags that a prefix gets, for spellings and engines that tests/live does not run."""

import shlex

import pytest

from fieldtape.capture.commands.targets.prefix import Prefix


@pytest.mark.parametrize(
    ("given", "on_pipes", "on_a_terminal"),
    [
        ("env -t run exec", "env -t run exec", "env -t run exec"),
        (
            "kubectl -n run exec pod -it -c t --",
            "kubectl -n run exec -i -c t pod --",
            "kubectl -n run exec -i -t -c t pod --",
        ),
        ("oc exec --tty=true --stdin pod --", "oc exec -i pod --", "oc exec -i -t pod --"),
        (
            "nerdctl -n exec exec -e -t app",
            "nerdctl -n exec exec -i -e -t app",
            "nerdctl -n exec exec -i -t -e -t app",
        ),
        ("podman exec -itl", "podman exec -i --detach-keys= -l", "podman exec -i -t --detach-keys= -l"),
        (
            "docker compose -p run exec --no-TTY web",
            "docker compose -p run exec -T web",
            "docker compose -p run exec web",
        ),
        ("ssh -Atp22 a ssh b -t", "ssh -A -p22 a ssh b", "ssh -tt -e none -A -p22 a ssh -tt -e none b"),
    ],
)
def test_every_hop_gets_a_terminal_or_none_does(given, on_pipes, on_a_terminal):
    prefix = Prefix(shlex.split(given))
    assert (prefix.words(), prefix.words(terminal=True)) == (on_pipes.split(), on_a_terminal.split())


def test_a_remote_command_keeps_its_quotes():
    prefix = Prefix(["ssh", "host", """docker exec -e 'A=a  -t' -w "/b c" app"""])
    assert " ".join(prefix.words()) == """ssh host docker exec -i -e 'A=a  -t' -w "/b c" app"""
    assert prefix.container("new").name == "app"
