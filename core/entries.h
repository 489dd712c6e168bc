// core/entries.h: what goes with scandir.
#pragma once
#include <dirent.h>
#include <stdlib.h>

static inline int lk_entry_is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

// After a failure too, if `entries` began as NULL.
static inline void lk_entries_free(struct dirent **entries, int count) {
    for (int i = 0; i < count; i++) free(entries[i]);
    free((void *)entries);
}
