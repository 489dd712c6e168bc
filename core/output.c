#include "core/output.h"

#include "core/contents.h"
#include "core/file.h"
#include "core/json.h"
#include "core/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define RANDOM_PART "XXXXXX" // as mkdtemp wants it
#define STAGING "new"        // in the workshop
#define EARLIER "old"

static lk_status fail_to_make(const char *path, lk_error *err) {
    return lk_fail(err, LK_IO_FAILED, "%s: cannot be made: %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_tree(const char *path) {
    (void)nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

// Makes the folders above `path`, past its first `existing_length` bytes.
static lk_status make_parents(char *path, size_t existing_length, lk_error *err) {
    lk_status status = LK_OK;
    for (char *slash = path + existing_length; !status && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        if (mkdir(path, 0777) && errno != EEXIST) status = fail_to_make(path, err);
        *slash = '/';
    }
    return status;
}

// Spells the destination from the root with no links in it, so that the workshop lies on its file system.
static lk_status locate(lk_output *output, const char *destination, lk_error *err) {
    char parts[PATH_MAX], next[PATH_MAX], *path = output->destination, *rest;
    if (!destination[0]) return lk_fail(err, LK_BAD_INPUT, "the output folder's name is empty");
    lk_status status = lk_path_join(parts, "", destination, err);
    if (status) return status;
    if (!realpath(destination[0] == '/' ? "/" : ".", path)) return fail_to_make(destination, err);
    output->existing_length = strlen(path);
    for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (!strcmp(part, ".")) continue;
        status = lk_path_join(next, path, part, err);
        if (status) return status;
        if (realpath(next, path))
            output->existing_length = strlen(path);
        else if (errno == ENOENT && strcmp(part, "..") != 0)
            memcpy(path, next, sizeof next);
        else
            return fail_to_make(destination, err);
    }
    return LK_OK;
}

static bool is_empty(const char *path, const char *but) {
    DIR *folder = opendir(path);
    if (!folder) return false;
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(folder));)
        empty = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") ||
                (but && !strcmp(entry->d_name, but));
    (void)closedir(folder);
    return empty;
}

// Fails with the reason, if the destination's present contents must stay.
static lk_status check_replaceable(const lk_output *output, lk_error *err) {
    char path[PATH_MAX];
    struct stat facts, other;
    if (lstat(output->destination, &facts)) return LK_OK;
    if (!S_ISDIR(facts.st_mode)) return lk_fail(err, LK_BAD_INPUT, "it is not a folder");
    lk_status status = lk_contents_check(output->destination, output->kept, err);
    if (status) return status;
    if (!stat(".", &other) && other.st_dev == facts.st_dev && other.st_ino == facts.st_ino)
        return lk_fail(err, LK_BAD_INPUT, "it is the current folder");
    LK_TRY(lk_path_join(path, output->destination, "..", err));
    if (!stat(path, &other) && other.st_dev != facts.st_dev)
        return lk_fail(err, LK_BAD_INPUT, "it is a mount point");
    if (is_empty(output->destination, output->kept)) return LK_OK;
    lk_json manifest;
    LK_TRY(lk_path_join(path, output->destination, output->manifest, err));
    if (lk_json_load(&manifest, path, output->format, INT_MAX, err))
        return lk_fail(err, LK_BAD_INPUT, "it is not a %s folder", output->format);
    lk_json_free(&manifest);
done:
    return status;
}

static lk_status check_destination(const lk_output *output, lk_error *err) {
    lk_error reason;
    lk_status status = check_replaceable(output, &reason);
    if (!status) return LK_OK;
    return lk_fail(err, status, "%s: not replaced, as %s; name another folder", output->destination,
                   reason.message);
}

// Gives a descriptor of the folder, or -1. The kernel drops the lock when a process ends in any way.
static int lock_folder(const char *path) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0 || !flock(lock, LOCK_EX | LOCK_NB)) return lock;
    (void)close(lock);
    return -1;
}

// A run that was killed between the two renames of put_in_place left the only earlier folder here.
static void restore_earlier(int workshop, const char *destination) {
    if (access(destination, F_OK) && !faccessat(workshop, STAGING, F_OK, 0))
        (void)renameat(workshop, EARLIER, AT_FDCWD, destination);
}

// Removes the workshops named like `pattern` that no living run holds.
static void remove_abandoned(const char *parent, const char *pattern, const char *destination) {
    DIR *folder = opendir(parent);
    if (!folder) return;
    size_t length = strlen(pattern);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[PATH_MAX];
        lk_error ignored;
        if (strlen(entry->d_name) != length ||
            strncmp(entry->d_name, pattern, length - strlen(RANDOM_PART)) != 0)
            continue;
        int lock = lk_path_join(path, parent, entry->d_name, &ignored) ? -1 : lock_folder(path);
        if (lock < 0) continue;
        restore_earlier(lock, destination);
        remove_tree(path);
        (void)close(lock);
    }
    (void)closedir(folder);
}

static lk_status open_workshop(lk_output *output, lk_error *err) {
    char parent[PATH_MAX], pattern[NAME_MAX + 1], path[PATH_MAX];
    const char *name = strrchr(output->destination, '/') + 1;
    (void)snprintf(parent, sizeof parent, "%.*s", (int)(name - output->destination), output->destination);
    (void)snprintf(pattern, sizeof pattern, ".%.200s.likeness-partial-" RANDOM_PART, name);
    remove_abandoned(parent, pattern, output->destination);
    lk_status status;
    LK_TRY(lk_path_join(path, parent, pattern, err));
    if (!mkdtemp(path)) return fail_to_make(output->destination, err);
    memcpy(output->workshop, path, sizeof path);
    output->lock = lock_folder(path);
    // A folder of its own, since mkdtemp's is private whatever the umask says.
    LK_TRY(lk_path_join(output->staging, path, STAGING, err));
    if (mkdir(output->staging, 0777)) return fail_to_make(output->destination, err);
done:
    return status;
}

lk_status lk_output_begin(lk_output *out, const char *destination, const char *manifest, const char *format,
                          lk_error *err) {
    return lk_output_begin_keeping(out, destination, manifest, format, NULL, err);
}

lk_status lk_output_begin_keeping(lk_output *out, const char *destination, const char *manifest,
                                  const char *format, const char *kept, lk_error *err) {
    *out = (lk_output){.manifest = manifest, .format = format, .kept = kept};
    lk_status status = locate(out, destination, err);
    if (status)
        out->destination[0] = 0;
    else
        status = check_destination(out, err);
    if (!status) status = make_parents(out->destination, out->existing_length, err);
    if (!status) status = open_workshop(out, err);
    if (status) lk_output_discard(out);
    return status;
}

lk_status lk_output_path(char path[PATH_MAX], const lk_output *output, lk_error *err, const char *format,
                         ...) {
    char name[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments); // if cut short, it is too long to join
    va_end(arguments);
    lk_status status = lk_path_join(path, output->staging, name, err);
    return status ? status : make_parents(path, strlen(output->staging), err);
}

// Leaves an earlier folder in the workshop.
static lk_status put_in_place(const lk_output *output, lk_error *err) {
    const char *destination = output->destination;
    if (access(destination, F_OK))
        return rename(output->staging, destination) ? fail_to_make(destination, err) : LK_OK;
    if (!renameat2(AT_FDCWD, output->staging, AT_FDCWD, destination, RENAME_EXCHANGE)) return LK_OK;
    // NFS and exFAT cannot exchange. There the name is absent for a moment, but never holds half a folder.
    char earlier[PATH_MAX];
    lk_status status = lk_path_join(earlier, output->workshop, EARLIER, err);
    if (status) return status;
    if (rename(destination, earlier)) return fail_to_make(destination, err);
    if (!rename(output->staging, destination)) return LK_OK;
    status = fail_to_make(destination, err);
    (void)rename(earlier, destination);
    return status;
}

// The user's files stay where they are until the exchange, so that a kill at any moment leaves them.
static lk_status carry_over(const lk_output *output, lk_error *err) {
    char from[PATH_MAX], to[PATH_MAX];
    struct stat facts;
    lk_status status = lk_path_join(from, output->destination, output->kept, err);
    if (!status) status = lk_path_join(to, output->staging, output->kept, err);
    if (status) return status;
    return lstat(from, &facts) && errno == ENOENT ? lk_folder_make(to, err) : lk_tree_share(to, from, err);
}

lk_status lk_output_commit(lk_output *output, lk_error *err) {
    lk_status status;
    LK_TRY(lk_contents_record(output->staging, err));
    LK_TRY(check_destination(output, err)); // again, as a file may have been put there meanwhile
    if (output->kept) LK_TRY(carry_over(output, err));
    LK_TRY(put_in_place(output, err));
done:
    lk_output_discard(output);
    return status;
}

void lk_output_discard(lk_output *output) {
    if (output->workshop[0]) {
        remove_tree(output->workshop);
        if (output->lock >= 0) (void)close(output->lock);
    }
    // The parents that lk_output_begin made go too, if they are empty.
    char *path = output->destination;
    for (char *slash; (slash = strrchr(path, '/')) && (size_t)(slash - path) > output->existing_length;) {
        *slash = 0;
        (void)rmdir(path);
    }
    *output = (lk_output){0};
}
