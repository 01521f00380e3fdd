"""Names, attributes and text of XML elements, any of which a file may leave out or get wrong."""

from xml.etree.ElementTree import Element


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attribute(element: Element | None, path: str, name: str) -> str | None:
    """Of the first element at the path, if there is one."""
    inner = None if element is None else element.find(path)
    return None if inner is None else inner.get(name)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def integer(value: str | None, default: int = 0) -> int:
    try:
        return int(value or default)
    except ValueError:
        return default


def put_in_first(elements: list[Element], text: str) -> None:
    """In place of the text of them all."""
    for element in elements:
        element.text = ""
    if elements:
        elements[0].text = text
