// acquire/virtual/bust/unwrap.h: evens out the UVs of the face, once its vertices have found their places.
#pragma once
#include "acquire/virtual/bust/layout.h"

// Each vertex's UV comes to lie among its neighbours' as the vertex does on the head. Rims keep their UVs.
LK_MUST_CHECK lk_status lk_unwrap_face(const lk_layout *half, lk_error *err);
