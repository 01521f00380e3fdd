"""States of a repository that change what a diff or a log means: work that is half done, and a history that is cut."""

import os
import re

from atref._files.git import Repository
from atref._wording import model_note

# What each leaves in git's folder. A rebase picks and merges too, so it comes first.
_SIGNS = {
    "rebase-merge": "rebase",
    "rebase-apply/applying": "git am",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick / revert",
    "BISECT_LOG": "bisect",
}
# Few histories have more first commits. A shallow clone has one for each line of work that it cut.
_MAX_ROOTS = 20
# The key of each one's name, by the stages in the index: 1 is the ancestor's file, 2 is ours and 3 is theirs.
CONFLICTS = {
    "123": "both_modified",
    "23": "both_added",
    "1": "both_deleted",
    "2": "added_by_us",
    "3": "added_by_them",
    "13": "deleted_by_us",
    "12": "deleted_by_them",
}


def under_way(git: Repository) -> str:
    """A notice, or nothing."""
    for sign, operation in _SIGNS.items():
        if os.path.lexists(os.path.join(git.git_folder, sign)):
            return model_note("under_way", operation=operation)
    return ""


def recorded_parents(commit: str, git: Repository) -> list[str]:
    """As the commit itself has them. At the edge of a shallow clone, all else in git says that it has none."""
    header = git.run("cat-file", "commit", commit).partition(b"\n\n")[0]
    return [parent.decode() for parent in re.findall(rb"(?m)^parent ([0-9a-f]+)$", header)]


def is_cut_short(revisions: str, git: Repository) -> bool:
    """Whether these commits reach the edge of a shallow clone."""
    if not git.is_shallow:
        return False
    roots = git.text("rev-list", "--max-parents=0", revisions, "--").split()
    return len(roots) > _MAX_ROOTS or any(recorded_parents(root, git) for root in roots)
