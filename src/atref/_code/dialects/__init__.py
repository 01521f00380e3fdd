"""For each of ast-grep's grammars that we read, what counts as a definition and what it is called."""

from atref._code.dialects.c import C, Cpp
from atref._code.dialects.csharp import CSharp
from atref._code.dialects.dialect import Dialect
from atref._code.dialects.javascript import JavaScript, TypeScript
from atref._code.dialects.kotlin import Kotlin
from atref._code.dialects.php import Php
from atref._code.dialects.plain import Dart, Elixir, Go, Haskell, Hcl, Java, Lua, Nix, Python, Rust, Solidity
from atref._code.dialects.ruby import Ruby
from atref._code.dialects.scala import Scala
from atref._code.dialects.shell import Shell
from atref._code.dialects.swift import Swift

DIALECTS: dict[str, Dialect] = {
    "bash": Shell(),
    "c": C(),
    "cpp": Cpp(),
    "csharp": CSharp(),
    "dart": Dart(),
    "elixir": Elixir(),
    "go": Go(),
    "haskell": Haskell(),
    "hcl": Hcl(),
    "java": Java(),
    "javascript": JavaScript(),
    "kotlin": Kotlin(),
    "lua": Lua(),
    "nix": Nix(),
    "php": Php(),
    "python": Python(),
    "ruby": Ruby(),
    "rust": Rust(),
    "scala": Scala(),
    "solidity": Solidity(),
    "swift": Swift(),
    "tsx": TypeScript(),
    "typescript": TypeScript(),
}
