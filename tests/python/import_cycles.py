"""Fails if two folders or files of one crate import each other.

A parent module and its own children may import each other. An import that goes through a
re-export counts as an import of the file that defines the item. A crate's `compat.rs` is left
out, because each of its aliases has to be exported from the module that first held the item.

Usage: import_cycles.py SOURCE_FOLDER...
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import networkx
import tree_sitter_rust
from tree_sitter import Language, Node, Parser

# A path as Rust writes it, such as ("crate", "erasure", "plan").
RustPath = tuple[str, ...]

PARSER = Parser(Language(tree_sitter_rust.language()))
PATH_NODES = {"scoped_identifier", "scoped_type_identifier"}
DEFINING_KEYWORDS = {"struct", "enum", "type", "trait", "fn", "const", "static"}


@dataclass
class Module:
    """What one file defines and mentions."""

    defined: set[str] = field(default_factory=set)
    imported: dict[str, RustPath] = field(default_factory=dict)
    globs: list[RustPath] = field(default_factory=list)
    mentioned: list[RustPath] = field(default_factory=list)


Crate = dict[RustPath, Module]


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def segments(node: Node | None) -> RustPath:
    return tuple(part.strip() for part in text(node).split("::") if part.strip())


def read_use(node: Node, prefix: RustPath, module: Module) -> None:
    """Records one branch of a `use` declaration."""
    if node.type == "scoped_use_list":
        longer = prefix + segments(node.child_by_field_name("path"))
        read_use(node.named_children[-1], longer, module)
    elif node.type == "use_list":
        for branch in node.named_children:
            read_use(branch, prefix, module)
    elif node.type == "use_wildcard":
        module.globs.append(prefix + segments(node)[:-1])
    else:
        is_renamed = node.type == "use_as_clause"
        path = prefix + segments(node.child_by_field_name("path") if is_renamed else node)
        if path[-1] == "self":
            path = path[:-1]
        name = text(node.child_by_field_name("alias")) if is_renamed else path[-1]
        module.imported[name] = path
        module.mentioned.append(path)


def read_node(node: Node, module: Module) -> None:
    """Records what a node defines and mentions. Inline modules hold tests, and are left out."""
    if node.type == "mod_item":
        return
    if node.type == "use_declaration":
        read_use(node.named_children[-1], (), module)
        return
    if node.type in PATH_NODES:
        module.mentioned.append(segments(node))
        return
    for child in node.children:
        # Keywords are matched as words, so that items made by a macro are found too.
        if text(child) in DEFINING_KEYWORDS and node.parent and not is_in_impl(node):
            module.defined.add(text(child.next_sibling))
        read_node(child, module)


def is_in_impl(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "declaration_list"


def read_crate(folder: Path) -> Crate:
    crate: Crate = {}
    for file in sorted(folder.rglob("*.rs")):
        name = file.relative_to(folder).with_suffix("").parts
        if name[-1] in ("lib", "mod"):
            name = name[:-1]
        crate[name] = Module()
        read_node(PARSER.parse(file.read_bytes()).root_node, crate[name])
    return crate


def resolve(crate: Crate, start: RustPath, path: RustPath, depth: int = 0) -> RustPath | None:
    """The module that defines what `path` names when it is written in the module `start`."""
    if not path:
        return start
    first = path[0]
    rest = path[1:]
    if first in ("crate", "super", "self"):
        base = {"crate": (), "super": start[:-1], "self": start}[first]
        return resolve(crate, base, rest, depth)
    module = crate[start]
    if (*start, first) in crate:
        return resolve(crate, (*start, first), rest, depth)
    if first in module.defined:
        return start
    # Glob imports can lead in a circle, which the limit on depth ends.
    if depth > 6:
        return None
    if first in module.imported and module.imported[first] != (first,):
        return resolve(crate, start, module.imported[first] + rest, depth + 1)
    for glob in module.globs:
        is_local = glob[0] in ("crate", "super", "self") or (*start, glob[0]) in crate
        found = resolve(crate, start, glob + path, depth + 1) if is_local else None
        if found is not None:
            return found
    return None


def sibling_imports(crate: Crate) -> Iterator[tuple[RustPath, RustPath, str]]:
    """Each import between two children of one parent, with a description of it."""
    for source, module in crate.items():
        for path in module.mentioned + module.globs:
            target = resolve(crate, source, path)
            pairs = enumerate(zip(source, target or (), strict=False))
            fork = next((index for index, (ours, theirs) in pairs if ours != theirs), None)
            if target and fork is not None and ("compat",) not in (source, target):
                example = f"{'/'.join(source)} uses {'::'.join(path)}"
                yield source[: fork + 1], target[: fork + 1], example


def report_cycles(folder: Path) -> int:
    graph = networkx.DiGraph()
    for source, target, example in sibling_imports(read_crate(folder)):
        graph.add_edge(source, target, example=example)
    groups = [group for group in networkx.strongly_connected_components(graph) if len(group) > 1]
    for group in groups:
        print(f"{folder}: these import each other: {', '.join(sorted(map('/'.join, group)))}")
        for _, target, example in sorted(graph.subgraph(group).edges(data="example")):
            print(f"    {example} from {'/'.join(target)}")
    return len(groups)


if __name__ == "__main__":
    cycles = sum(report_cycles(Path(folder)) for folder in sys.argv[1:])
    sys.exit(1 if cycles else 0)
