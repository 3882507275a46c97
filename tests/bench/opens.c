// Preloaded into a task of a cluster. As it ends, it adds a line to the file $OPENS_LOG: how many
// files it opened or looked up under the folder $OPENS_UNDER, and how many bytes it read and wrote.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static atomic_long opens;

static void count(const char *path) {
    const char *folder = getenv("OPENS_UNDER");
    opens += strncmp(path, folder, strlen(folder)) == 0;
}

#define COUNT_OPEN(name)                                                        \
    int name(const char *path, int flags, ...) {                                \
        va_list rest;                                                           \
        va_start(rest, flags);                                                  \
        mode_t mode = flags & (O_CREAT | O_TMPFILE) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                           \
        return count(path), REAL(name)(path, flags, mode);                      \
    }

COUNT_OPEN(open)
COUNT_OPEN(open64)

int stat(const char *path, struct stat *facts) { return count(path), REAL(stat)(path, facts); }

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *facts) {
    // Rust passes no path at all, to find out whether the call exists.
    const char *volatile given = path;
    if (given) count(given);
    return REAL(statx)(folder, path, flags, mask, facts);
}

__attribute__((destructor)) static void report(void) {
    long read, written;
    FILE *io = fopen("/proc/self/io", "r"), *log = fopen(getenv("OPENS_LOG"), "a");
    if (!io || !log || fscanf(io, "rchar: %ld wchar: %ld", &read, &written) != 2) abort();
    fprintf(log, "%ld %ld\n", (long)opens, read + written);
    fclose(log);
}
