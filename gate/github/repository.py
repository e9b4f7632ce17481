"""Files at any commit: from git where the checkout has them, otherwise from GitHub."""

import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from gate.github.api import Api, GitHubError
from gate.model.errors import Mistake
from gate.run.git import git, git_line, git_paths

_LINK, _SUBMODULE = "120000", "160000"


@dataclass(frozen=True)
class _Tree:
    """The mode and object id of each file. GitHub cuts a very large listing short."""

    files: dict[str, tuple[str, str]]
    is_whole: bool = True


def top_of(config: Path) -> Path | None:
    """The checkout's root. Found by the path as written, which a link in it cannot redirect."""
    folders = Path(os.path.abspath(config)).parents
    return next((folder for folder in folders if (folder / ".git").exists()), None)


def path_in(top: Path, file: Path | str) -> str:
    return Path(os.path.relpath(file, top)).as_posix()


class Repository:
    def __init__(self, top: Path | None, api: Api) -> None:
        head = top and git_line(top, "rev-parse", "--verify", "--quiet", "HEAD")
        if not (top and head):
            fix = "run actions/checkout first, on a runner that has git"
            raise Mistake.of("the config is in no git checkout", fix)
        self.top, self.head, self._api = top, head, api
        self._trees: dict[str, _Tree] = {}

    @property
    def parents(self) -> list[str]:
        """A checkout of depth 1 hides them from every command but this one."""
        header = (git_line(self.top, "cat-file", "-p", self.head) or "").partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def _tree(self, commit: str) -> _Tree:
        if commit not in self._trees:
            self._trees[commit] = self._local_tree(commit) or self._remote_tree(commit)
        return self._trees[commit]

    def _local_tree(self, commit: str) -> _Tree | None:
        lines = git_paths(self.top, "ls-tree", "-r", "--end-of-options", commit)
        if lines is None:
            return None
        entries = (line.split("\t", 1) for line in lines)
        return _Tree({path: (about.split()[0], about.split()[2]) for about, path in entries})

    def _remote_tree(self, commit: str) -> _Tree:
        listing = self._api.get(f"git/trees/{commit}", recursive=1)
        entries = (entry for entry in listing["tree"] if entry["type"] != "tree")
        files = {entry["path"]: (entry["mode"], entry["sha"]) for entry in entries}
        return _Tree(files, not listing["truncated"])

    def read(self, commit: str, file: Path) -> bytes | None:
        """None only where the commit's own listing shows that it has no such file."""
        path = path_in(self.top, file)
        if path.startswith("../"):
            return None
        content = git(self.top, "cat-file", "blob", "--end-of-options", f"{commit}:{path}")
        if content is not None:
            return content
        is_here = git(self.top, "cat-file", "-e", "--end-of-options", commit) is not None
        if is_here and self._lacks(commit, path):
            return None
        try:
            raw = "application/vnd.github.raw+json"
            return self._api.download(f"contents/{quote(path)}", raw, ref=commit)
        except GitHubError as error:
            # 404 is also the answer for a commit that is gone, and to a token without access.
            if error.status == 404 and self._lacks(commit, path):
                return None
            raise

    def _lacks(self, commit: str, path: str) -> bool:
        files = self._tree(commit).files
        for folder in map(str, PurePosixPath(path).parents):
            if folder in files and files[folder][0] in (_LINK, _SUBMODULE):
                cause = f"{folder} is a link or a submodule at {commit[:12]}, so {path} is hidden"
                raise Mistake.of(cause, "give 'config' by its real path in this repository")
        return path not in files

    def changed_since(self, commit: str) -> list[Path] | None:
        """Compares two trees, which unlike a pull request's file list cannot move with a push."""
        before, after = self._tree(commit), self._tree(self.head)
        if not before.is_whole:
            return None
        paths = {path for path, _ in before.files.items() ^ after.files.items()}
        return [self.top / path for path in sorted(paths)]
