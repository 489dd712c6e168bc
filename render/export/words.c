#include "render/export/words.h"

#include <ctype.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_BYTES = 160 };

static lk_word make_word(const char *name, const char *also, bool digit_first, bool utf8) {
    lk_word word = {0};
    size_t length = 0;
    if (!name[0] || (!digit_first && isdigit((unsigned char)name[0]))) word.text[length++] = '_';
    for (const unsigned char *at = (const unsigned char *)name; *at && length < MOST_BYTES; at++)
        word.text[length++] = (*at & 0x80 ? utf8 : isalnum(*at) || strchr(also, *at)) ? (char)*at : '_';
    if (strcmp(word.text, name) != 0)
        (void)snprintf(word.text + length, sizeof word.text - length, "_%06x",
                       (unsigned)(XXH3_64bits(name, strlen(name)) & 0xffffff));
    return word;
}

lk_word lk_word_identifier(const char *name) { return make_word(name, "", false, false); }

lk_word lk_word_file(const char *name) {
    json_t *valid = strlen(name) < MOST_BYTES ? json_string(name) : NULL;
    const bool utf8 = valid;
    json_decref(valid);
    return make_word(name, "-.", true, utf8);
}

void lk_word_quote(FILE *file, const char *name) {
    (void)fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        (void)fprintf(file, *at < ' ' ? "\\x%02x" : *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    (void)fputc('"', file);
}
