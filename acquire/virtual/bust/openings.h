// acquire/virtual/bust/openings.h: parts the lids and lips, and puts eyes and teeth behind them.
#pragma once
#include "acquire/virtual/bust/kit.h"

void lk_open_eyes(const lk_kit *kit);
void lk_open_mouth(const lk_kit *kit);

// The height of an open lid's edge, against the distance from the midline.
float lk_open_lid_mm(float x_mm, bool upper);
