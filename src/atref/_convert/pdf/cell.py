"""A piece of text and its place on a page, in points from the bottom left."""

from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def joined(self, other: "Cell", between: str) -> "Cell":
        return Cell(self.text + between + other.text, self.left, self.bottom, max(self.right, other.right), self.top)


Row = list[Cell]


def shares_a_line(one: Cell, other: Cell) -> bool:
    return min(one.top, other.top) - max(one.bottom, other.bottom) > min(one.height, other.height) / 3


def as_prose(row: Row) -> str:
    return " ".join(cell.text for cell in row)
