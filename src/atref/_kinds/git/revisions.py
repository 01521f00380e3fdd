"""What the argument of `@git:` compares."""

from typing import NamedTuple

from atref._errors import Refusal
from atref._kinds.git.repository import GitFailed, Repository
from atref._wording import say

_MAX_SUBJECTS = 50
LOG = ("log", "--no-color", "--no-notes", "--encoding=UTF-8", "--date=short")


class Comparison(NamedTuple):
    """`sides` are arguments to `git diff`: hashes that were verified, never the user's text."""

    sides: tuple[str, ...]
    description: str
    with_untracked: bool = False


def comparison(argument: str, git: Repository) -> Comparison:
    if argument in ("diff", "staged"):
        head = commit_named("HEAD", git) or _empty_tree(git)
        if argument == "staged":
            return Comparison(("--cached", head), "Staged changes")
        return Comparison((head,), "Uncommitted changes", with_untracked=True)
    for dots in ("...", ".."):
        if dots in argument:
            return _range(*argument.partition(dots), git)
    commit = _verified(argument, git)
    parent = commit_named(commit + "^", git) or _empty_tree(git)
    return Comparison((parent, commit), git.text(*LOG, "-1", "--format=commit %H%n%an, %ad%n%n%B", commit, "--"))


def log_range(argument: str, git: Repository) -> str | None:
    """`main` or `main..topic` as verified hashes. None if it is not of that form, and so may be a path."""
    left, dots, right = argument.replace("...", "..").partition("..")
    sides = [commit_named(side or "HEAD", git) for side in ((left, right) if dots else (left,))]
    return "..".join(filter(None, sides)) if all(sides) else None


def _range(left: str, dots: str, right: str, git: Repository) -> Comparison:
    base, tip = _verified(left or "HEAD", git), _verified(right or "HEAD", git)
    if dots == "...":
        try:
            base = git.text("merge-base", base, tip)
        except GitFailed:
            raise Refusal("not_found", say("no_merge_base")) from None
    subjects = git.text(*LOG, f"-{_MAX_SUBJECTS}", "--format=%h %s", f"{base}..{tip}", "--")
    description = f"Changes from {base[:12]} to {tip[:12] if right else 'the working tree'}\n{subjects}".rstrip()
    return Comparison((base, tip) if right else (base,), description, with_untracked=not right)


def _verified(revision: str, git: Repository) -> str:
    if commit := commit_named(revision, git):
        return commit
    raise Refusal("not_found", say("no_revision"))


def commit_named(revision: str, git: Repository) -> str | None:
    if not revision or revision[0] in "-^":
        return None
    try:
        # In two steps: after `HEAD:` the suffix would be read as part of a path.
        found = git.text("rev-parse", "--verify", "--quiet", revision)
        return git.text("rev-parse", "--verify", "--quiet", found + "^{commit}")
    except GitFailed:
        return None


def _empty_tree(git: Repository) -> str:
    return git.text("hash-object", "-t", "tree", "--stdin")
