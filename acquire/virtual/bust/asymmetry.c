#include "acquire/virtual/bust/asymmetry.h"

#include "acquire/virtual/bust/curve.h"

#include <stddef.h>

lk_vec3 lk_bust_lopside(lk_vec3 p) {
    static const struct {
        lk_oval reach;
        lk_vec3 shift_mm;
    } nudges[] = {
        {{{0, 6, 90}, {35, 40, 35}}, {0.7f, 0, 0}},           // the nose leans
        {{{-36, 54, 68}, {36, 26, 40}}, {0, 1.1f, 0}},        // one brow is higher
        {{{26, -33, 66}, {28, 24, 35}}, {0.3f, 0.9f, -0.2f}}, // and one corner of the mouth
        {{{-8, -68, 66}, {55, 35, 60}}, {-0.9f, 0, 0}},       // the chin is off centre
        {{{-55, 0, 45}, {40, 50, 50}}, {-0.7f, 0, 0.5f}},     // one cheek is fuller
        {{{88, 22, -35}, {35, 70, 55}}, {0.8f, -1.6f, 0}},    // one ear is lower
    };
    for (size_t i = 0; i < sizeof nudges / sizeof *nudges; i++)
        p = lk_add_scaled(p, nudges[i].shift_mm, lk_oval_weight(&nudges[i].reach, p));
    return p;
}
