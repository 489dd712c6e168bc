// render/export/maps/wrinkles.h: every expression's maps, shared out among the three that a game can afford.
#pragma once
#include "render/export/maps/files.h"

// `table` gets the manifest's account of which shape drives which map through which mask. The actor has an
// expression. The caller releases `table`, after a failure too.
LK_MUST_CHECK lk_status lk_wrinkles_write(json_t **table, lk_png_queue *queue, lk_error *err);
