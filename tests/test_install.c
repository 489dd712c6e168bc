#include "tests/support/program.h"
#include "tests/support/support.h"

#include <stdio.h>

// Runs it in the scratch folder, where "$root" is the installation and "$source" the checkout.
static program_outcome shell(const char *script) {
    char whole[2048];
    (void)snprintf(whole, sizeof whole,
                   "set -e; source=$PWD; cd \"$1\"; root=\"$PWD/st\xc3\xa4ge/opt/lk\"; %s", script);
    return program_expect(
        0, program_run((const char *[]){"/bin/bash", "-c", whole, "bash", scratch_path("work").text, NULL}));
}

static int install(void **state) {
    (void)state;
    write_text(scratch_path("work/keep").text, "");
    (void)shell("unset MAKEFLAGS; make -C \"$source\" -o " TEST_PROGRAM
                " run-install BUILD=$(dirname " TEST_PROGRAM ") PREFIX=/opt/lk DESTDIR=\"${root%/opt/lk}\"");
    return 0;
}

static void the_program_finds_its_data_and_has_a_page_for_each_command(void **state) {
    (void)state;
    assert_contains(shell("\"$root/bin/likeness\" shots .").output, "jaw_open");
    assert_contains(shell("cat \"$root/share/man/man1/likeness-calibrate-lights.1\"").output, "\\-\\-rig");
}

static void the_example_builds_and_runs(void **state) {
    (void)state;
    (void)shell("ln -s \"$root\" lk; export PKG_CONFIG_PATH=lk/lib/pkgconfig;"
                "cc -Wall -Werror lk/share/doc/likeness/docs/example.c $(pkg-config --cflags --libs "
                "likeness) -o example;"
                "sed 's/\"virtual\": {/&\"width\": 100, \"height\": 150/' "
                "lk/share/likeness/stages/virtual.json >small.json;"
                "lk/bin/likeness capture session still --stage small.json --threads 1");
    assert_contains(shell("OMP_NUM_THREADS=1 ./example session/takes/still scan").output, "3 views");
}

static void the_shell_completes_commands_and_options(void **state) {
    (void)state;
    const program_outcome ran = shell("set +e; . \"$root/share/bash-completion/completions/likeness\";"
                                      "try() { COMP_WORDS=(\"$root/bin/likeness\" \"$@\"); COMP_CWORD=$#; "
                                      "COMPREPLY=(); _likeness; echo \"${COMPREPLY[*]}\"; };"
                                      "try rec; try track p; try calibrate cameras --bo; try render sc");
    assert_string_equal(ran.output, "reconstruct\npoints plane\n--board\n\n");
}

static void uninstalling_leaves_no_file(void **state) {
    (void)state;
    assert_string_equal(
        shell("unset MAKEFLAGS; make -s -C \"$source\" uninstall PREFIX=\"$root\"; find \"$root\" ! -type d")
            .output,
        "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_finds_its_data_and_has_a_page_for_each_command),
        cmocka_unit_test(the_example_builds_and_runs),
        cmocka_unit_test(the_shell_completes_commands_and_options),
        cmocka_unit_test(uninstalling_leaves_no_file)};
    return cmocka_run_group_tests(tests, install, NULL);
}
