// cli/info.c: likeness info FILE
#include "cli/command.h"
#include "cli/studio/describe.h"
#include "cli/values.h"

#include <math.h>

enum { VALUE_COLUMN = 16 };

static error_t parse(int key, char *text, struct argp_state *state) {
    const char **path = state->input;
    switch (key) {
    case ARGP_KEY_ARG:
        lk_command_argument(path, state, "file", text);
        return 0;
    case ARGP_KEY_END:
        lk_command_require(state, *path, "a photograph, mesh, rig, take, scan or actor");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {.parser = parse,
                                   .args_doc = "FILE",
                                   .doc =
                                       "Show what likeness reads in a photograph (raw, JPEG, PNG, TIFF or "
                                       "EXR), a PLY or OBJ mesh, a rig, a take, "
                                       "a scan or an actor. The last three may be given as their folders."};

static void print_scalar(const json_t *value) {
    double number = json_number_value(value);
    if (json_is_string(value))
        printf("%s", json_string_value(value));
    else if (json_is_boolean(value))
        printf("%s", json_is_true(value) ? "yes" : "no");
    else if (fabs(number) >= 1000 && fabs(number) < 1e12)
        printf("%.0f", number);
    else
        printf("%.4g", number + 0.0); // never -0
}

// A scalar, a list of them, or an object of them.
static void print_line(const char *key, json_t *value, int indent) {
    printf("%*s%-*s", indent, "", VALUE_COLUMN - indent, key);
    const char *name, *separator = "";
    size_t index;
    json_t *item;
    json_array_foreach(value, index, item) {
        printf("%s", index ? " " : "");
        print_scalar(item);
    }
    json_object_foreach(value, name, item) {
        printf("%s%s: ", separator, name);
        print_scalar(item);
        separator = ", ";
    }
    if (!json_is_array(value) && !json_is_object(value)) print_scalar(value);
    printf("\n");
}

// Cameras or views: a paragraph for each, under its name.
static void print_paragraphs(json_t *list) {
    const char *key;
    size_t index;
    json_t *item, *value;
    json_array_foreach(list, index, item) {
        printf("\n%s\n", json_string_value(json_object_get(item, "name")));
        json_object_del(item, "name");
        json_object_foreach(item, key, value) print_line(key, value, 2);
    }
}

lk_status lk_command_info(lk_command *command, int argc, char **argv, lk_error *err) {
    const char *path = NULL, *key;
    lk_command_parse(command, &parser, argc, argv, (void *)&path);
    json_t *about, *value;
    lk_status status = lk_describe(&about, path, err);
    if (status) return status;
    if (command->json) return lk_command_print_result(command, NULL, about, err);
    json_object_foreach(about, key, value) {
        if (json_is_object(json_array_get(value, 0)))
            print_paragraphs(value);
        else
            print_line(key, value, 0);
    }
    json_decref(about);
    return LK_OK;
}
