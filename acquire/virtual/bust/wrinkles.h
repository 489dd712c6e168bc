// acquire/virtual/bust/wrinkles.h: the creases that action units bring out, where they compress the skin.
#pragma once
#include "acquire/virtual/bust/marks.h"

typedef struct {
    int unit;
    lk_arc path; // on the face at rest
    float depth_mm, width_mm;
} lk_wrinkle;

extern const lk_wrinkle lk_wrinkles[];
extern const int lk_wrinkle_count;
