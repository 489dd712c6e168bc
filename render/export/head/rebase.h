// render/export/head/rebase.h: maps of shape, carried from one mesh to another with the same UV layout.
#pragma once
#include "core/actor.h"
#include "core/formats/texture.h"
#include "core/geometry/tangents.h"
#include "core/geometry/uv.h"

// One chart of the baked parts for each of the texture's tiles. The caller releases them with lk_charts_free,
// after a failure too.
LK_MUST_CHECK lk_status lk_charts_create(lk_uv_chart out[LK_TEXTURE_MAX_TILES], const lk_template *head,
                                         const lk_texture *texture, lk_error *err);
void lk_charts_free(lk_uv_chart charts[LK_TEXTURE_MAX_TILES]);

// In place. Three channels are tangent-space normals or their differences, and keep their length. One is a
// displacement.
LK_MUST_CHECK lk_status lk_texture_rebase(const lk_texture *texture, const lk_template *to,
                                          const lk_tangent_space *to_space, const lk_template *from,
                                          const lk_tangent_space *from_space, const lk_job *job,
                                          lk_error *err);
