"""write_abi.py INCLUDE: prints the ctypes declarations of the public headers, so that the two cannot drift apart."""

import operator
import os
import re
import shlex
import subprocess
import sys
from typing import Any

from pycparser import CParser, c_ast

# What the system's headers use beyond standard C.
EXTENSIONS = ["__attribute__(x)=", "__asm__(x)=", "__extension__=", "__restrict=", "__builtin_va_list=void*"]
SCALARS = {"_Bool": "c_bool", "float": "c_float", "double": "c_double", "char": "c_char", "void": "None"}
OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "<<": operator.lshift, "|": operator.or_}

PREAMBLE = '''"""Written by write_abi.py from the headers. Do not edit."""

from ctypes import *


class Enumeration(c_int):
    members = {}
'''


def preprocess(include: str, *more: str) -> str:
    compiler = shlex.split(os.environ.get("CC") or "cc")
    flags = ["-E", "-std=c11", f"-I{include}", *(f"-D{macro}" for macro in EXTENSIONS), *more]
    return subprocess.check_output([*compiler, *flags, f"{include}/latforge/latforge.h"], text=True)


def numbers(include: str) -> list[str]:
    """An assignment for each macro that is a plain number."""
    found = re.findall(r"^#define (LF_\w+) ((?:0|[1-9]\d*)(?:\.\d*)?(?:e[-+]?\d+)?)$", preprocess(include, "-dM"), re.M)
    return [f"{name} = {value}" for name, value in sorted(found)]


def scalar(words: list[str]) -> str:
    if len(words) == 1 and words[0] in SCALARS:
        return SCALARS[words[0]]
    if not set(words) <= {"signed", "unsigned", "char", "short", "int", "long"}:
        sys.exit(f"write_abi.py: the type {' '.join(words)} has no counterpart here")
    size = "byte" if "char" in words else "short" if "short" in words else "long" * words.count("long") or "int"
    return f"c_{'u' if 'unsigned' in words else ''}{size}"


class Translator:
    def __init__(self, unit: Any) -> None:
        self.typedefs = {node.name: node.type for node in unit.ext if isinstance(node, c_ast.Typedef)}
        self.constants: dict[str, int] = {}
        self.defined: set[str] = set()
        self.classes: list[str] = []
        self.prototypes: list[str] = []
        for node in unit.ext:
            if os.path.basename(os.path.dirname(node.coord.file)) == "latforge":
                self.declare(node)

    def declare(self, node: Any) -> None:
        if isinstance(node, c_ast.Typedef):
            body = node.type.type
            if isinstance(body, c_ast.Enum) or getattr(body, "decls", None):
                self.define(node.name, body)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.Enum):
            self.enumerate(node.type)
        elif isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl):
            parameters = "".join(f"({name!r}, {kind}), " for name, kind in self.parameters(node.type))
            self.prototypes.append(f"    {node.name!r}: ({self.spell(node.type.type)}, [{parameters}]),")

    def evaluate(self, node: Any) -> int:
        if isinstance(node, c_ast.ID):
            return self.constants[node.name]
        if isinstance(node, c_ast.UnaryOp):
            return int(OPERATORS[node.op](0, self.evaluate(node.expr)))
        if isinstance(node, c_ast.BinaryOp):
            return int(OPERATORS[node.op](self.evaluate(node.left), self.evaluate(node.right)))
        return int(re.sub("[uUlL]+$", "", node.value), 0)

    def enumerate(self, body: Any) -> dict[str, int]:
        members, value = {}, -1
        for member in body.values.enumerators:
            value = self.evaluate(member.value) if member.value else value + 1
            members[member.name] = self.constants[member.name] = value
        return members

    def define(self, name: str, body: Any) -> str:
        if isinstance(body, c_ast.Enum):
            self.classes.append(f"class {name}(Enumeration):\n    members = {self.enumerate(body)!r}\n")
        else:
            if any(member.bitsize for member in body.decls):
                sys.exit(f"write_abi.py: {name} has a bit field")
            # One underscore only: within a class, Python would mangle a name that starts with two.
            stem = "_" + name.lstrip("_")
            fields = "".join(f"        ({m.name!r}, {self.spell(m.type, f'{stem}_{m.name}')}),\n" for m in body.decls)
            base = "Union" if isinstance(body, c_ast.Union) else "Structure"
            self.classes.append(f"class {name}({base}):\n    _fields_ = [\n{fields}    ]\n")
        self.defined.add(name)
        return name

    def parameters(self, function: Any) -> list[tuple[str, str]]:
        spelt = [
            (p.name, self.point_to(p.type.type) if isinstance(p.type, c_ast.ArrayDecl) else self.spell(p.type))
            for p in function.args.params
        ]
        return [(name, kind) for name, kind in spelt if kind != "None"]

    def point_to(self, node: Any) -> str:
        target = self.spell(node)
        if target.startswith("CFUNCTYPE"):
            return target
        return {"None": "c_void_p", "c_char": "c_char_p"}.get(target, f"POINTER({target})")

    def spell(self, node: Any, name: str = "") -> str:
        """An opaque type is void. `name` is for a type that a member defines in place."""
        if isinstance(node, c_ast.PtrDecl):
            return self.point_to(node.type)
        if isinstance(node, c_ast.ArrayDecl):
            return f"({self.spell(node.type, name)} * {self.evaluate(node.dim)})"
        if isinstance(node, c_ast.FuncDecl):
            return f"CFUNCTYPE({', '.join([self.spell(node.type), *(kind for _, kind in self.parameters(node))])})"
        body = node.type
        if not isinstance(body, c_ast.IdentifierType):
            return self.define(name, body) if name and (isinstance(body, c_ast.Enum) or body.decls) else "None"
        word: str = body.names[0]
        if word in self.defined:
            return word
        return self.spell(self.typedefs[word]) if word in self.typedefs else scalar(body.names)


def main(include: str) -> None:
    translator = Translator(CParser().parse(preprocess(include)))
    prototypes = "\n".join(["PROTOTYPES = {", *translator.prototypes, "}"])
    print(PREAMBLE, *numbers(include), *translator.classes, prototypes, sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1])
