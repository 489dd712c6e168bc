// core/solve/sets.h: disjoint sets, as a forest. Each item starts as its own parent.
#pragma once
#include <stdint.h>

// The item that stands for the set of `item`. It halves the path on its way.
static inline uint32_t lk_set_root(uint32_t *parents, uint32_t item) {
    while (parents[item] != item) item = parents[item] = parents[parents[item]];
    return item;
}
