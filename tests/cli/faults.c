// Preloaded into the program, to see and to spoil each call that changes a file.
//
//   FAULT_LOG    a file that gets one line for each call: its name, and its one or two paths
//   FAULT_AT     the number of the call that fails, from 0
//   FAULT_ERRNO  how it fails; 0 kills the process, in the middle of a write
//   FAULT_FREE   the blocks that every disk says are free
//   FAULT_LINK   the error of every link, as on a file system that has none
//   FAULT_CLOSE  part of a path: such a file loses its data as it is closed, as over a quota on NFS
//   FAULT_FULL   if set, no write finds room until a table has been removed
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static long setting(const char *name, long unset) {
    const char *text = getenv(name);
    return text ? atol(text) : unset;
}

// Logs a call, and says whether it is the one to fail.
static bool is_due(const char *call, const char *path, const char *other) {
    static atomic_long calls;
    const char *log = getenv("FAULT_LOG");
    if (log) {
        char line[3 * PATH_MAX];
        int length = snprintf(line, sizeof line, "%s\t%s\t%s\n", call, path, other);
        int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0644);
        syscall(SYS_write, file, line, length);
        syscall(SYS_close, file);
    }
    return calls++ == setting("FAULT_AT", -1);
}

// Finds the path of an open file. Pipes and terminals have none.
static bool path_of(int file, char path[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = file > STDERR_FILENO ? readlink(link, path, PATH_MAX - 1) : 0;
    path[length > 0 ? length : 0] = 0;
    return path[0] == '/';
}

static bool is_due_on(const char *call, int file) {
    char path[PATH_MAX];
    return path_of(file, path) && is_due(call, path, "");
}

static atomic_bool has_removed_table;

static bool is_full(int file) {
    char path[PATH_MAX];
    return getenv("FAULT_FULL") && !has_removed_table && path_of(file, path);
}

static int fail(void) {
    errno = (int)setting("FAULT_ERRNO", 0);
    if (errno == 0) {
        raise(SIGKILL);
    }
    return -1;
}

ssize_t write(int file, const void *bytes, size_t count) {
    if (is_full(file)) return errno = ENOSPC, -1;
    bool due = is_due_on("write", file);
    ssize_t written = REAL(write)(file, bytes, due ? count / 2 : count);
    return due ? fail() : written;
}

ssize_t pwrite64(int file, const void *bytes, size_t count, off64_t offset) {
    bool due = is_due_on("write", file);
    ssize_t written = REAL(pwrite64)(file, bytes, due ? count / 2 : count, offset);
    return due ? fail() : written;
}

int fsync(int file) { return is_due_on("sync", file) ? fail() : REAL(fsync)(file); }

int fdatasync(int file) { return is_due_on("sync", file) ? fail() : REAL(fdatasync)(file); }

int rename(const char *from, const char *to) {
    return is_due("rename", from, to) ? fail() : REAL(rename)(from, to);
}

int link(const char *from, const char *to) {
    if (getenv("FAULT_LINK")) return errno = (int)setting("FAULT_LINK", 0), -1;
    return is_due("link", from, to) ? fail() : REAL(link)(from, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    if (getenv("FAULT_LINK")) return errno = (int)setting("FAULT_LINK", 0), -1;
    return is_due("link", from, to) ? fail() : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int unlink(const char *path) {
    if (strstr(path, ".sst")) has_removed_table = true;
    return is_due("unlink", path, "") ? fail() : REAL(unlink)(path);
}

int close(int file) {
    char path[PATH_MAX];
    const char *part = getenv("FAULT_CLOSE");
    bool is_refused = part && path_of(file, path) && strstr(path, part) && ftruncate(file, 0) == 0;
    int result = REAL(close)(file);
    return is_refused ? (errno = EDQUOT, -1) : result;
}

int mkdir(const char *path, mode_t mode) {
    return is_due("mkdir", path, "") ? fail() : REAL(mkdir)(path, mode);
}

int statvfs(const char *path, struct statvfs *disk) {
    int result = REAL(statvfs)(path, disk);
    disk->f_bavail = setting("FAULT_FREE", (long)disk->f_bavail);
    return result;
}
