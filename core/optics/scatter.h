// core/optics/scatter.h: how far light spreads under skin before it comes out again.
#pragma once

// The profile is a sum of Gaussians, and whatever share they leave comes out where it went in. Blood
// and melanin absorb red least, so red travels furthest.
typedef struct {
    float sigma_mm;
    float share[3]; // of red, green and blue
} lk_scatter_term;

enum { LK_SKIN_SCATTER_TERMS = 2 };

static inline lk_scatter_term lk_skin_scatter(int term) {
    return term == 0 ? (lk_scatter_term){0.25f, {0.36f, 0.48f, 0.38f}}
                     : (lk_scatter_term){0.9f, {0.42f, 0.14f, 0.05f}};
}
