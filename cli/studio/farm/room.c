#include "cli/studio/farm/room.h"

#include "core/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The number that follows `key` at the start of a line, or with `skip` the one after that. NaN if there is
// none, as for a limit of "max", which fmin then passes over.
static double read_number(const char *folder, const char *name, const char *key, bool skip) {
    char path[PATH_MAX], line[256], *end;
    lk_error ignored;
    FILE *file = lk_path_join(path, folder, name, &ignored) ? NULL : fopen(path, "re");
    if (!file) return NAN;
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) found = !strncmp(line, key, strlen(key));
    (void)fclose(file);
    if (!found) return NAN;
    const char *at = line + strlen(key);
    if (skip) at += strcspn(at, " ");
    const double number = strtod(at, &end);
    return end == at || number < 0 ? NAN : number;
}

static double plain_number(const char *folder, const char *name) {
    return read_number(folder, name, "", false);
}

static double statistic(const char *group, const char *key) {
    return read_number(group, "memory.stat", key, false);
}

// The group's page cache counts as used, but gives way.
static double memory_left(const char *group) {
    const double limit = fmin(fmin(plain_number(group, "memory.max"), plain_number(group, "memory.high")),
                              plain_number(group, "memory.limit_in_bytes"));
    const double used =
        fmax(plain_number(group, "memory.current"), plain_number(group, "memory.usage_in_bytes"));
    const double cache =
        fmax(statistic(group, "active_file ") + statistic(group, "inactive_file "),
             statistic(group, "total_active_file ") + statistic(group, "total_inactive_file "));
    return limit - fmax(used - fmax(cache, 0), 0);
}

static double core_quota(const char *group) {
    return fmin(plain_number(group, "cpu.max") / read_number(group, "cpu.max", "", true),
                plain_number(group, "cpu.cfs_quota_us") / plain_number(group, "cpu.cfs_period_us"));
}

// `line` is NUMBER:CONTROLLERS:PATH. Every group above it has limits too.
static void obey_groups(lk_room *room, char *line, const char *root) {
    char group[PATH_MAX], *controllers = strchr(line, ':'),
                          *path = controllers ? strchr(++controllers, ':') : NULL;
    lk_error ignored;
    if (!path) return;
    *path++ = 0;
    path[strcspn(path, "\n")] = 0;
    if (lk_path_format(group, &ignored, "%s/sys/fs/cgroup/%s%s/", root, controllers, path)) return;
    const char *top = group + strlen(group) - strlen(path) - 1;
    for (char *slash; (slash = strrchr(group, '/')) && slash >= top;) {
        *slash = 0;
        room->memory_bytes = fmin(room->memory_bytes, memory_left(group));
        room->cores = (int)fmax(1, fmin(room->cores, ceil(core_quota(group))));
    }
}

lk_room lk_room_find(int cores, const char *root) {
    char proc[PATH_MAX], line[PATH_MAX];
    lk_error ignored;
    lk_room room = {cores, INFINITY};
    if (lk_path_format(proc, &ignored, "%s/proc", root) || lk_path_join(line, proc, "self/cgroup", &ignored))
        return room;
    room.memory_bytes = fmin(room.memory_bytes, 1024 * read_number(proc, "meminfo", "MemAvailable:", false));
    FILE *groups = fopen(line, "re");
    while (groups && fgets(line, sizeof line, groups)) obey_groups(&room, line, root);
    if (groups) (void)fclose(groups);
    return room;
}
