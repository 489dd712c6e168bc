#include "core/asset.h"

#include "core/look.h"

#include <stdlib.h>

void lk_asset_free(lk_asset *asset) {
    lk_mesh_free(&asset->mesh);
    free(asset->uvs);
    free(asset->skin);
    lk_look_free(asset->look);
    lk_image_free(&asset->albedo);
    lk_image_free(&asset->specular);
    lk_image_free(&asset->roughness);
    lk_image_free(&asset->displacement_mm);
    *asset = (lk_asset){0};
}
