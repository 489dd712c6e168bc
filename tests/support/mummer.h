// tests/support/mummer.h: the puppet, made so that each part of posing and shading shows in a picture.
#pragma once

#define MUMMER_ODD_NAME "&amp;'é" // a control's

// Its sheet is a dome, and its UVs are mirrored and span two tiles. The in-between, the corrective and
// "eyeLookOutLeft" each raise a mound. The eye is 50 mm wide and has a texture. Each normal map differs from
// the others, and "smile" brings on wrinkles, gloss and colour.
void mummer_write(const char *folder);
