// cli/track/kinds.h: the commands under `likeness track`.
#pragma once
#include "cli/command.h"

lk_command_function lk_track_face, lk_track_points, lk_track_plane, lk_track_export;
