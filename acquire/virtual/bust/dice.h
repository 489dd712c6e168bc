// acquire/virtual/bust/dice.h: a sequence of random numbers.
#pragma once
#include "acquire/virtual/random.h"

typedef struct {
    uint32_t key, drawn;
} lk_dice;

LK_INLINE float lk_dice_between(lk_dice *dice, float low, float high) {
    return lk_mix(low, high, (float)(lk_random_bits(dice->key, dice->drawn++) >> 8) * 0x1p-24f);
}

LK_INLINE float lk_dice_about(lk_dice *dice, float mean, float deviation) {
    return mean + deviation * lk_random_normal(dice->key, dice->drawn++);
}
