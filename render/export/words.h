// render/export/words.h: users' names, in places that do not take just any text.
#pragma once
#include <stdio.h>

typedef struct {
    char text[200];
} lk_word;

// Letters, digits and '_', with no digit first. A name that had to change gets a hash of itself at its end,
// so that different names stay different.
lk_word lk_word_identifier(const char *name);

// The same for a file that other files refer to. It keeps '-', '.' and UTF-8's letters too, which need no
// escaping in USD, XML or MTL.
lk_word lk_word_file(const char *name);

// As a string in a USD file, with its quotes.
void lk_word_quote(FILE *file, const char *name);
