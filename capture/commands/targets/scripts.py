"""The shell scripts that a target runs. They need a POSIX `sh`, and make do without any other program."""

import re
import shlex
from collections.abc import Mapping, Sequence

from ....cassettes._base.text import to_bytes
from . import watch

#: The words for each slot of a script.
Words = Mapping[str, Sequence[str]]
#: Holds the command back until a line arrives.
WAIT = "read -r fieldtape_go || exit 0"
# Prints the id, parent, session and start time of one process, or of all.
_PROCESSES = r"""
fieldtape_processes() (
  if [ ! -r /proc/$$/stat ]; then
    if [ $# = 0 ]; then set -- -A; else set -- -p "$1"; fi
    exec ps "$@" -o pid= -o ppid= -o pgid= -o lstart=
  fi
  for file in /proc/${1:-[0-9]*}/stat; do
    read -r line <"$file" || continue
    set -- ${line##*) }
    [ "$1" = Z ] || echo "${line%% *} $2 $4 ${20}"
  done
)
"""
_RUN = r"""
set -- @argv@
fieldtape_mark() { printf '%s%s%s ' '#' @mark@ "$1"; }
if [ @unless@ -t 1 ]; then fieldtape_mark terminal; exit 0; fi
fieldtape_mark process; fieldtape_processes $$ 2>&-
@prepare@
for fieldtape_folder in @cwd@; do
  CDPATH= cd -- "$fieldtape_folder" >/dev/null 2>&1 || { fieldtape_mark no_folder; exit 0; }
done
for fieldtape_variable in @env@; do export "$fieldtape_variable"; done
for fieldtape_name in @needed@; do
  eval "[ -n \"\${$fieldtape_name-}\" ]" || { fieldtape_mark unset; echo "$fieldtape_name"; exit 0; }
done
fieldtape_program=$(
  case $1 in
    */*) [ -f "$1" ] && [ -x "$1" ] && printf %s "$1" ;;
    *) set -f; IFS=:
       for folder in $PATH; do
         [ -f "${folder:-.}/$1" ] && [ -x "${folder:-.}/$1" ] && printf %s "${folder:-.}/$1" && exit
       done
       command -v -- "$1" ;;
  esac
) || { fieldtape_mark missing; exit 0; }
(
  fieldtape_mark environment; export -p
  first_line() { read -r line <"$1" && printf '%s ' "$line"; }
  fieldtape_mark host; uname -n || first_line /proc/sys/kernel/hostname
  fieldtape_mark os
  uname -srm || { first_line /proc/sys/kernel/ostype; first_line /proc/sys/kernel/osrelease; }
  fieldtape_mark first_process; first_line /proc/1/comm
  fieldtape_mark files; for file in @files@; do [ -e "$file" ] && echo "$file"; done
  fieldtape_mark executable; printf %s "$fieldtape_program"
  fieldtape_mark sha256
  for tool in sha256sum 'shasum -a 256' 'openssl dgst -sha256' 'busybox sha256sum'; do
    $tool <"$fieldtape_program" && break
  done
  set -- @version_args@
  fieldtape_mark version; [ $# = 0 ] || : | "$fieldtape_program" "$@" 2>&1
) 2>&-
fieldtape_mark before; fieldtape_watch @watch@
fieldtape_mark ready; @wait@
fieldtape_mark errors >&2; fieldtape_mark start
exec 3>&2 2>&-
[ -t 1 ] && trap : INT QUIT
(
  exec 2>&3 3>&-
  case $fieldtape_program in */*) trap 'fieldtape_mark end; echo refused' EXIT; exec "$@" ;; *) "$@" ;; esac
)
fieldtape_code=$?
fieldtape_mark end; echo $fieldtape_code; fieldtape_mark end >&3
fieldtape_watch @watch@; fieldtape_mark done
exit 0
"""
# The id alone could be another process's, since the prefix may lead elsewhere this time.
# The shell is killed first, so that it starts nothing more.
_STOP = r"""
exec 2>&-
set -- @process@; shell=$1; shift 3; started=$*
set -- $(fieldtape_processes $shell); [ $# -gt 3 ] && shift 3 && [ "$*" = "$started" ] || exit 0
family() {
  fieldtape_processes | while read -r id parent session _; do
    case " $shell $* " in *" $id "* | *" $parent "* | *" $session "*) echo $id ;; esac
  done
}
found=
grow() {
  for _ in 1 2 3 4 5 6 7 8 9; do last=$found; found=$(family $found); [ "$found" != "$last" ] || break; done
}
grow
kill -KILL $shell; kill -TERM $found
for _ in 1 2 3 4 5; do
  grow; [ -n "$found" ] || exit 0
  sleep 0.2
done
kill -KILL $found
exit 0
"""


def run(words: Words, code: Mapping[str, str]) -> str:
    """Return the script that runs a command. Its slots take `words`, which are quoted, or `code`."""
    slots = {name: shlex.join(value) for name, value in words.items()} | dict(code)
    filled = re.sub(r"@(\w+)@", lambda slot: slots[slot[1]], _RUN)
    return f"{{{_PROCESSES}{watch.FUNCTIONS}{filled}}}\n"


def stop(process: str) -> str:
    """Return the script that ends the shell which gave this line about itself, and all that it started."""
    return f"{{{_PROCESSES}{_STOP.replace('@process@', shlex.join(process.split()))}}}\n"


def as_argument(script: str) -> list[str]:
    """Return a command that runs a script. It has no `$` or line break, which `sudo -i` would not keep."""
    escaped = re.sub(rb"[^\w #&()*+,./:;<=>@\[\]{|}-]", lambda byte: b"\\%03o" % byte[0][0], to_bytes(script))
    return ["sh", "-c", f"""eval "`printf '{escaped.decode()}'`" """]
