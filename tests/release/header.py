"""Compares two versions of plytree.h, declaration by declaration.

A later header may add constants, enumerators, types and functions, and fields at the end of a
struct that can grow. Any other difference would break a program built with the earlier one.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pycparser import c_ast, c_generator, c_parser

# Only the library makes this struct, so it can grow although it does not begin with its size.
MADE_BY_THE_LIBRARY = {"PlytreeProgress", "PlytreeEntry"}

# The parser needs to know only that these are types, so it is spared the system's headers.
SYSTEM_TYPES = (
    "typedef int size_t, ptrdiff_t, intptr_t, uintptr_t, int8_t, int16_t, int32_t, int64_t,"
    " uint8_t, uint16_t, uint32_t, uint64_t;"
)


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    offset: int

    def __str__(self) -> str:
        return f"`{self.name}` ({self.type}) at byte {self.offset}"


@dataclass
class Struct:
    size: int
    fields: list[Field]


@dataclass
class Header:
    # The value of each constant and enumerator, and the type of each typedef and function.
    definitions: dict[str, str] = field(default_factory=dict)
    structs: dict[str, Struct] = field(default_factory=dict)


def read(path: Path) -> Header:
    source = re.sub(r"^#(include|pragma) .*", "", path.read_text(), flags=re.MULTILINE)
    collector = Collector()
    collector.visit(c_parser.CParser().parse(SYSTEM_TYPES + preprocess(source, "-P")))

    macros = re.findall(r"#define ((?:PLYTREE|ARROW)_\w+) *(.*)", preprocess(source, "-dM"))
    header = Header(definitions=collector.types | dict(macros))
    expressions = list(collector.enumerators)
    for name, fields in collector.structs.items():
        expressions += [size_of(name), *(offset_of(name, member) for member in fields)]
    values = evaluate(path, expressions)

    header.definitions |= {name: str(values[name]) for name in collector.enumerators}
    for name, fields in collector.structs.items():
        placed = [
            Field(member, fields[member], values[offset_of(name, member)]) for member in fields
        ]
        header.structs[name] = Struct(values[size_of(name)], placed)
    return header


def breaks(released: Header, today: Header) -> list[str]:
    """A sentence for each promise of `released` that `today` does not keep."""
    found = []
    for name, was in released.definitions.items():
        if name not in today.definitions:
            found.append(f"{name} is gone")
        elif today.definitions[name] != was:
            found.append(f"{name} was {was}, and is {today.definitions[name]}")
    for name, struct in released.structs.items():
        if name not in today.structs:
            found.append(f"struct {name} is gone")
        elif fault := struct_fault(name, struct, today.structs[name]):
            found.append(f"struct {name} {fault}")
    return found


def struct_fault(name: str, released: Struct, today: Struct) -> str | None:
    for was, now in zip(released.fields, today.fields, strict=False):
        if was != now:
            return f"had {was}, and has {now}"
    if lost := released.fields[len(today.fields) :]:
        return f"has lost {lost[0]}"
    if today == released:
        return None
    if released.fields[0].name != "size" and name not in MADE_BY_THE_LIBRARY:
        return "has grown, but does not begin with its size"
    # A caller's `size` would cover such a field, although the caller knows nothing of it.
    for added in today.fields[len(released.fields) :]:
        if added.offset < released.size:
            return f"has {added}, which was padding"
    return None


class Collector(c_ast.NodeVisitor):
    """Gathers the declarations of a parsed header, with their types as text."""

    def __init__(self) -> None:
        self.types: dict[str, str] = {}
        self.structs: dict[str, dict[str, str]] = {}
        self.enumerators: list[str] = []

    def visit_FileAST(self, header: c_ast.FileAST) -> None:
        for declaration in header.ext:
            self.visit(declaration)
            if declaration.name:
                self.types[declaration.name] = type_text(declaration.type)

    def visit_Struct(self, struct: c_ast.Struct) -> None:
        if struct.decls:
            self.structs[struct.name] = {each.name: type_text(each.type) for each in struct.decls}

    def visit_Enumerator(self, enumerator: c_ast.Enumerator) -> None:
        self.enumerators.append(enumerator.name)


def type_text(node: c_ast.Node) -> str:
    """A type without the names of its parameters, or the body of its struct or enum."""
    match node:
        case c_ast.TypeDecl():
            return " ".join([*node.quals, type_text(node.type)])
        case c_ast.PtrDecl():
            return " ".join([type_text(node.type), "*", *node.quals])
        case c_ast.ArrayDecl():
            return f"{type_text(node.type)}[{c_generator.CGenerator().visit(node.dim)}]"
        case c_ast.FuncDecl():
            parameters = ", ".join(type_text(parameter.type) for parameter in node.args.params)
            return f"{type_text(node.type)} ({parameters})"
        case c_ast.IdentifierType():
            return " ".join(node.names)
        case _:
            return f"{type(node).__name__.lower()} {node.name}"


def size_of(struct: str) -> str:
    return f"sizeof(struct {struct})"


def offset_of(struct: str, member: str) -> str:
    return f"offsetof(struct {struct}, {member})"


def preprocess(source: str, flag: str) -> str:
    return subprocess.check_output(["cc", "-E", flag, "-x", "c", "-"], input=source, text=True)


def evaluate(header: Path, expressions: list[str]) -> dict[str, int]:
    """What the C compiler makes of each expression, given the header."""
    prints = "".join(f'printf("%lld\\n", (long long){each});' for each in expressions)
    source = f"#include <stdio.h>\nint main(void) {{ {prints} }}"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "probe")
        command = ["cc", "-include", str(header), "-x", "c", "-", "-o", str(program)]
        subprocess.run(command, input=source, text=True, check=True)
        values = subprocess.check_output([program], text=True).split()
    return dict(zip(expressions, map(int, values), strict=True))
