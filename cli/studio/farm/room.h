// cli/studio/farm/room.h: how much of this machine a run may use.
#pragma once

typedef struct {
    int cores;
    double memory_bytes;
} lk_room;

// At most `cores`, and the memory that is free or could be freed, within the limits of this process's control
// groups, of either version. `root` is what /proc and /sys are in: "" but for tests.
lk_room lk_room_find(int cores, const char *root);
