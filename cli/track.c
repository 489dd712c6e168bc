// cli/track.c: likeness track KIND
#include "cli/track/kinds.h"

static const lk_command_entry kinds[] = {
    {"face", "Solve an actor's pose and weights from footage of the performer", lk_track_face},
    {"points", "Follow one to four points", lk_track_points},
    {"plane", "Follow the corners of a flat thing", lk_track_plane},
    {"export", "Write a track of points or a plane for Nuke, or as a table", lk_track_export},
    {0}};

lk_status lk_command_track(lk_command *command, int argc, char **argv, lk_error *err) {
    return lk_command_choose(command, kinds,
                             "Follow a face, points or a plane through footage."
                             "\v'likeness track COMMAND --help' describes a command.",
                             argc, argv, err);
}
