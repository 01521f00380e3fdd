"""For each of ast-grep's grammars that we read, what counts as a definition and what it is called."""

from atref._code.dialects.c import C, Cpp
from atref._code.dialects.csharp import CSharp
from atref._code.dialects.dialect import Dialect
from atref._code.dialects.javascript import JavaScript, TypeScript
from atref._code.dialects.kotlin import Kotlin
from atref._code.dialects.php import Php
from atref._code.dialects.plain import Go, Java, Python, Rust
from atref._code.dialects.ruby import Ruby
from atref._code.dialects.scala import Scala
from atref._code.dialects.shell import Shell
from atref._code.dialects.swift import Swift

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
