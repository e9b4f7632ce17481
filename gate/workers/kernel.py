"""The few Linux calls that Python 3.11 does not wrap."""

import ctypes
import os
import sys
from pathlib import Path

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_RDONLY, _MS_BIND, _MS_REC, _MS_SLAVE = 1, 0x1000, 0x4000, 0x80000
_PR_CAPBSET_DROP, _PR_SET_CHILD_SUBREAPER = 24, 36
# CHOWN, DAC_OVERRIDE and FOWNER: in a container, root works in files that another user owns.
_FILE_CAPABILITIES = (0, 1, 3)


def _call(name: str, *args: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*args):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _prctl(option: int, value: int) -> None:
    _call("prctl", option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def adopt_orphans() -> None:
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def own_mounts() -> None:
    user, group = os.geteuid(), os.getegid()
    _call("unshare", _CLONE_NEWNS | (_CLONE_NEWUSER if user else 0))
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    _call("mount", None, b"/", None, ctypes.c_ulong(_MS_REC | _MS_SLAVE), None)


def cover(path: Path) -> None:
    """Mounts something empty over a path."""
    if path.is_dir():
        _call("mount", b"none", bytes(path), b"tmpfs", ctypes.c_ulong(_MS_RDONLY), b"mode=0")
    else:
        _call("mount", os.devnull.encode(), bytes(path), None, ctypes.c_ulong(_MS_BIND), None)


def drop_capabilities() -> None:
    """Takes effect at the next exec. With them, root could read another process's environment."""
    if os.geteuid() == 0:
        last = int(Path("/proc/sys/kernel/cap_last_cap").read_text())
        for capability in range(last + 1):
            if capability not in _FILE_CAPABILITIES:
                _prctl(_PR_CAPBSET_DROP, capability)
