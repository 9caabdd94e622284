"""Parse JavaScript and TypeScript with tree-sitter."""

import re
from functools import cache

import tree_sitter
import tree_sitter_javascript
import tree_sitter_typescript

# Valid code that the grammar rejects. Each match is blanked out.
_BEYOND_THE_GRAMMAR = re.compile(
    rb"""(?<=\w)<\s*+(?:typeof\s++)?import\([^()]{1,200}\)[\w.]*+\s*+>(?=\()"""
    rb"""|(?<=["'] )(?:with|assert) ?\{ ?type: ?["']\w+["'] ?\}|(?<=export )type(?= \*)"""
    rb"""|\bimport\(\s*+["'][^()]{1,200}\)\.(?=[A-Z])"""
)


def parse(source: bytes, suffix: str) -> tree_sitter.Tree:
    """Parse by the grammar of a suffix. JavaScript with Flow's types gets by as TypeScript."""
    tree = _parser(suffix).parse(source)
    if tree.root_node.has_error:
        blanked = _BEYOND_THE_GRAMMAR.sub(lambda found: re.sub(rb".", b" ", found[0]), source)
        other = _parser(suffix if "t" in suffix else ".tsx").parse(blanked)
        return other if "t" in suffix or not other.root_node.has_error else tree
    return tree


def first_error(tree: tree_sitter.Tree, source: bytes) -> int | None:
    """Return the line of the first syntax error."""
    node = tree.root_node
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return source.count(b"\n", 0, node.start_byte) + 1


@cache
def _parser(suffix: str) -> tree_sitter.Parser:
    if suffix == ".tsx":
        grammar = tree_sitter_typescript.language_tsx()
    else:
        grammar = (
            tree_sitter_typescript.language_typescript()
            if "t" in suffix
            else tree_sitter_javascript.language()
        )
    return tree_sitter.Parser(tree_sitter.Language(grammar))
