#include "acquire/virtual/bust/bust.h"

#include "acquire/virtual/bust/shape.h"

lk_bust_options lk_bust_defaults(void) {
    return (lk_bust_options){.subdivisions = 2, .map_size = 2560, .seed = 1, .skin_tone = 0.3f};
}

lk_status lk_bust_create(lk_asset *out, const lk_bust_options *options, const lk_job *job, lk_error *err) {
    *out = (lk_asset){0};
    lk_cage cage = {0};
    lk_status status;
    LK_TRY(lk_bust_shape(&cage, options->subdivisions, job, err));
    LK_TRY(lk_cage_triangulate(&out->mesh, &out->uvs, &cage, err));
done:
    lk_cage_free(&cage);
    if (status) lk_asset_free(out);
    return status;
}
