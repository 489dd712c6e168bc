#include "calib/cameras/yaml.h"

#include "calib/cameras/exchange.h"
#include "core/whole_file.h"

#include <math.h>
#include <yaml.h>

enum { MOST_MEGABYTES = 32, MOST_DEPTH = 16 };

typedef struct {
    json_t *root;
    int depth;
    json_t *open[MOST_DEPTH]; // the lists and objects being filled, borrowed from the root
    char *key;                // of the next value, if that goes into an object
} tree;

static json_t *scalar_value(const yaml_event_t *event) {
    const char *text = (const char *)event->data.scalar.value;
    char *end;
    const double number = strtod(text, &end);
    const bool is_number =
        event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && end != text && !*end && isfinite(number);
    return is_number ? json_real(number) : json_string(text);
}

// These give what is wrong, or NULL.
static const char *add_value(tree *built, json_t *value) {
    json_t *parent = built->depth ? built->open[built->depth - 1] : NULL;
    if (!parent || (json_is_object(parent) && !built->key)) {
        json_decref(value);
        return "expected a key and its value";
    }
    const int failed =
        built->key ? json_object_set_new(parent, built->key, value) : json_array_append_new(parent, value);
    free(built->key);
    built->key = NULL;
    return failed ? "cannot be held in memory" : NULL;
}

static const char *add_scalar(tree *built, const yaml_event_t *event) {
    if (!built->depth || built->key || json_is_array(built->open[built->depth - 1]))
        return add_value(built, scalar_value(event));
    built->key = strdup((const char *)event->data.scalar.value);
    return built->key ? NULL : "cannot be held in memory";
}

static const char *open_container(tree *built, bool object) {
    if (built->depth == MOST_DEPTH) return "is nested too deeply";
    json_t *container = built->root;
    if (built->depth || !object) {
        container = object ? json_object() : json_array();
        const char *problem = add_value(built, container);
        if (problem) return problem;
    }
    built->open[built->depth++] = container;
    return NULL;
}

static const char *follow(tree *built, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_scalar(built, event);
    case YAML_MAPPING_START_EVENT:
    case YAML_SEQUENCE_START_EVENT:
        return open_container(built, event->type == YAML_MAPPING_START_EVENT);
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
        built->depth--;
        return NULL;
    case YAML_ALIAS_EVENT:
        return "has an alias, which OpenCV neither writes nor reads";
    default:
        return NULL;
    }
}

static lk_status parse(json_t *root, const char *text, const char *path, lk_error *err) {
    yaml_parser_t parser;
    if (!root || !yaml_parser_initialize(&parser))
        return lk_fail(err, LK_NO_MEMORY, "%s: out of memory", path);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
    tree built = {.root = root};
    const char *problem = NULL;
    size_t line = 0;
    for (bool ended = false; !ended && !problem;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            problem = parser.problem ? parser.problem : "out of memory", line = parser.problem_mark.line;
            break;
        }
        problem = follow(&built, &event), line = event.start_mark.line,
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    free(built.key);
    yaml_parser_delete(&parser);
    return problem ? lk_fail(err, LK_BAD_INPUT, "%s: line %zu: %s", path, line + 1, problem) : LK_OK;
}

lk_status lk_yaml_load(lk_json *root, const char *path, lk_error *err) {
    *root = (lk_json){.value = json_object(), .file = path};
    char *text;
    lk_status status;
    LK_TRY(lk_file_read_text(&text, path, MOST_MEGABYTES << 20, err));
    if (!strncmp(text, "%YAML", 5)) text[0] = '#'; // OpenCV's "%YAML:1.0" is not YAML
    if (!strncmp(text, "<?xml", 5))
        status = lk_fail(err, LK_BAD_INPUT, "%s: is XML: have OpenCV write it as .yml", path);
    else
        status = parse(root->value, text, path, err);
done:
    free(text);
    if (status) lk_json_free(root);
    return status;
}
