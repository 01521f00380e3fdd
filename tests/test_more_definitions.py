"""Definitions in the languages that need only a table, and the definition around a line."""

import pytest

from atref._code.around import definition_around
from atref._code.languages import definitions, language_of

FILES = {
    "a.lua": ("function M:add(x)\n local y = 1\nend\nM.f = function() end\nt = {a = 1}", "M.add:1-3 M.f:4-4 t:5-5"),
    "a.ex": ("defmodule A.B do\n def f(x) when x do\n g(x)\n end\nend", "A.B:1-5 A.B.f:2-4"),
    "a.hs": ("f :: Int -> Int\nf 1 = 2\nf n = n\ndata A = B", "f:1-3 A:4-4"),
    "a.sol": ("contract A {\n uint x;\n function f() public {}\n}", "A:1-4 A.x:2-2 A.f:3-3"),
    "a.tf": ('resource "vpc" "main" {\n x = 1\n}', "resource.vpc.main:1-3"),
    "a.nix": ("{\n a.b = x: 1;\n c = 2;\n}", "a.b:2-2 c:3-3"),
    "a.dart": ("class A {\n int x = 1;\n void f() {\n }\n}", "A:1-5 A.x:2-2 A.f:3-4"),
}
SCRIPT = "describe('cart', () => {\n  let a\n  it.each([1])('adds up', () => {\n    /a/.test(a)\n  })\n})\nf()\n"
SPEC = "RSpec.describe Cart do\n  it 'adds' do\n    1\n  end\nend\n"


@pytest.mark.parametrize("name", FILES)
def test_definitions_have_their_names_and_lines(name):
    text, wanted = FILES[name]
    found = definitions(language_of(name, text), text, 100)
    assert " ".join(f"{'.'.join(one.names)}:{one.first}-{one.last}" for one in found) == wanted


@pytest.mark.parametrize(
    ("language", "text", "line", "wanted"),
    [
        ("typescript", SCRIPT, 4, (("cart", "adds-up"), 3, 5)),
        ("typescript", SCRIPT, 7, None),
        ("ruby", SPEC, 3, (("Cart", "adds"), 2, 4)),
        ("python", "class A:\n    def f(self):\n        pass\n", 3, (("A", "f"), 2, 3)),
    ],
)
def test_the_definition_around_a_line_may_be_a_test(language, text, line, wanted):
    found = definition_around(line, definitions(language, text, 100), language, text)
    assert (found and found[:3]) == wanted
