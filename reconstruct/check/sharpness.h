// reconstruct/check/sharpness.h: how blurred a photograph is, from the width of its strongest edges.
#pragma once
#include "core/image/photo.h"

// The Gaussian sigma of the sharper of those edges, or 0 if it has too few. `small` is the photograph
// binned by `bin`, with the clipped share as its second plane.
float lk_edge_blur_px(const lk_photo *photo, const lk_image *small, int bin);
