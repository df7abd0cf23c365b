"""Shows the folder argv[1] at argv[2] as APFS would: names keep their case and accents, and are found without them."""

import os
import sys
import unicodedata

from fusepy import FUSE, Operations

BACKING, MOUNT = sys.argv[1:]
STAT = ("st_mode", "st_ino", "st_nlink", "st_uid", "st_gid", "st_size")
STATFS = ("f_bavail", "f_bfree", "f_blocks", "f_bsize", "f_frsize", "f_namemax")


def folded(name):
    return unicodedata.normalize("NFC", name).lower()


def real(path):
    if os.path.lexists(BACKING + path):
        return BACKING + path
    parent, name = os.path.split(path)
    folder = real(parent)
    return os.path.join(folder, next((one for one in os.listdir(folder) if folded(one) == folded(name)), name))


def on_path(call):
    return lambda self, path, *args: call(real(path), *args)


class Folding(Operations):
    use_ns = True
    chmod, mkdir, mknod, open = map(on_path, (os.chmod, os.mkdir, os.mknod, os.open))
    readlink, rmdir, unlink = map(on_path, (os.readlink, os.rmdir, os.unlink))

    def getattr(self, path, fh=None):
        found = os.lstat(real(path))
        times = {key: getattr(found, key + "_ns") for key in ("st_atime", "st_mtime", "st_ctime")}
        return {**times, **{key: getattr(found, key) for key in STAT}}

    def statfs(self, path):
        return {key: getattr(os.statvfs(BACKING), key) for key in STATFS}

    def readdir(self, path, fh):
        # A C library skips an entry whose inode is 0.
        return [(entry.name, {"st_ino": entry.inode()}, 0) for entry in os.scandir(real(path))]

    def rename(self, old, new):
        spelled = os.path.join(real(os.path.dirname(new)), os.path.basename(new))
        os.rename(real(old), spelled if real(old) == real(new) else real(new))

    def symlink(self, path, target):
        os.symlink(target, real(path))

    def link(self, path, source):
        os.link(real(source), real(path))

    def chown(self, path, uid, gid):
        os.lchown(real(path), uid, gid)

    def utimens(self, path, times=None):
        os.utime(real(path), **({"ns": times} if times else {}), follow_symlinks=False)

    def truncate(self, path, length, fh=None):
        os.truncate(fh or real(path), length)

    def create(self, path, mode, fi=None):
        return os.open(real(path), os.O_RDWR | os.O_CREAT, mode)

    def read(self, path, size, offset, fh):
        return os.pread(fh, size, offset)

    def write(self, path, data, offset, fh):
        return os.pwrite(fh, data, offset)

    def release(self, path, fh):
        os.close(fh)


# One file has many names, so the kernel may remember nothing under any of them.
FUSE(Folding(), MOUNT, foreground=True, nothreads=True, use_ino=True, attr_timeout=0, entry_timeout=0)
