// acquire/virtual/props/face.h: the set's sitter, a mesh file or the built-in bust, holding a pose.
#pragma once
#include "acquire/virtual/props/prop.h"

lk_prop_opener lk_face_open;
