// acquire/virtual/bust/collar.h: a cloth collar, and the top of the shirt below it.
#pragma once
#include "acquire/virtual/bust/kit.h"

void lk_collar_add(const lk_kit *kit);
