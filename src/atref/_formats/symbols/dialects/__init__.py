"""For each of ast-grep's grammars that we read, what counts as a definition and what it is called."""

from atref._formats.symbols.dialects.c import C, Cpp
from atref._formats.symbols.dialects.csharp import CSharp
from atref._formats.symbols.dialects.dialect import Dialect
from atref._formats.symbols.dialects.javascript import JavaScript, TypeScript
from atref._formats.symbols.dialects.kotlin import Kotlin
from atref._formats.symbols.dialects.php import Php
from atref._formats.symbols.dialects.plain import Go, Java, Python, Rust
from atref._formats.symbols.dialects.ruby import Ruby
from atref._formats.symbols.dialects.scala import Scala
from atref._formats.symbols.dialects.shell import Shell
from atref._formats.symbols.dialects.swift import Swift

DIALECTS: dict[str, Dialect] = {
    "bash": Shell(),
    "c": C(),
    "cpp": Cpp(),
    "csharp": CSharp(),
    "go": Go(),
    "java": Java(),
    "javascript": JavaScript(),
    "kotlin": Kotlin(),
    "php": Php(),
    "python": Python(),
    "ruby": Ruby(),
    "rust": Rust(),
    "scala": Scala(),
    "swift": Swift(),
    "tsx": TypeScript(),
    "typescript": TypeScript(),
}
