#include "core/page/page.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static void no_text_can_leave_its_block(void **state) {
    (void)state;
    static const char text[] = "</script><!-- @SCRIPT@ é <b>";
    const test_path path = scratch_path("page.html");
    lk_error err;
    assert_ok(lk_page_write(path.text, "(@DATA@|@SCRIPT@)", "a < b", json_pack("[s]", text), &err), &err);
    char *page = read_bytes(path.text, NULL), *bar = strchr(page, '|');
    assert_string_equal(bar, "|a < b)");
    assert_null(memchr(page, '<', (size_t)(bar - page)));
    json_t *data = json_loadb(page + 1, (size_t)(bar - page - 1), 0, NULL);
    assert_string_equal(json_string_value(json_array_get(data, 0)), text);
    json_decref(data);
    free(page);
}

static void base64_is_that_of_rfc_4648(void **state) {
    (void)state;
    static const char *const expected[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < 7; size++) {
        json_t *value = lk_page_base64("foobar", size);
        assert_string_equal(json_string_value(value), expected[size]);
        json_decref(value);
    }
    json_t *value;
    lk_error err;
    write_bytes(scratch_path("bytes").text, "\xfb\xff\0", 3);
    assert_ok(lk_page_file(&value, scratch_path("bytes").text, &err), &err);
    assert_string_equal(json_string_value(value), "+/8A");
    json_decref(value);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_text_can_leave_its_block),
        cmocka_unit_test(base64_is_that_of_rfc_4648),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
