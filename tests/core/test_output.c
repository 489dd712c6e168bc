#include "core/output.h"

#include "tests/support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool can_exchange = true;

// Stands in for the C library's, to play a file system that cannot exchange two names.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    if (can_exchange) return (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
    errno = EINVAL;
    return -1;
}

static lk_status begin(lk_output *output, const char *folder, lk_error *err) {
    return lk_output_begin(output, folder, "thing.json", "likeness-thing", err);
}

static void stage(lk_output *output, const char *folder, const char *text) {
    lk_error err;
    char path[PATH_MAX];
    assert_ok(begin(output, folder, &err), &err);
    assert_ok(lk_output_path(path, output, &err, "thing.json"), &err);
    write_text(path, "{\"format\": \"likeness-thing\", \"version\": 1}");
    assert_ok(lk_output_path(path, output, &err, "views/%s/map", text), &err);
    write_text(path, text);
}

static void write_whole(const char *folder, const char *text) {
    lk_output output;
    lk_error err;
    stage(&output, folder, text);
    assert_ok(lk_output_commit(&output, &err), &err);
    lk_output_discard(&output);
}

static void assert_refused(const char *folder, const char *reason) {
    lk_output output;
    lk_error err;
    assert_fails(begin(&output, folder, &err), LK_BAD_INPUT, &err, "not replaced", reason);
}

static void appears_only_on_commit(void **state) {
    (void)state;
    test_path root = scratch_path("fresh/."), folder;
    assert_true(snprintf(folder.text, PATH_MAX, "%s/à b/c/out/", root.text) < PATH_MAX);
    lk_output output;
    stage(&output, folder.text, "one");
    assert_false(path_exists(folder.text));
    lk_output_discard(&output);
    assert_int_equal(count_entries(root.text), 0);

    mode_t mask = umask(022);
    write_whole(folder.text, "one");
    umask(mask);
    struct stat facts;
    assert_int_equal(stat(folder.text, &facts), 0);
    assert_int_equal(facts.st_mode & 0777, 0755);
    assert_int_equal(count_entries(scratch_path("fresh/à b/c").text), 1);
}

static void replaces_its_own_folder_on_any_file_system(void **state) {
    (void)state;
    test_path folder = scratch_path("again/out");
    assert_int_equal(mkdir(folder.text, 0777), 0);
    const char *const names[] = {"one", "two", "three", "four"};
    for (int i = 0; i < 4; i++) {
        can_exchange = i % 2;
        write_whole(folder.text, names[i]);
        assert_int_equal(count_entries(scratch_path("again/out/views").text), 1);
        assert_true(path_exists(scratch_path("again/out/views/%s", names[i]).text));
        assert_int_equal(count_entries(scratch_path("again").text), 1);
    }
    assert_int_equal(symlink("out", scratch_path("again/link").text), 0);
    write_whole(scratch_path("again/link").text, "five");
    assert_true(path_exists(scratch_path("again/out/views/five").text));
}

static void keeps_what_it_did_not_write(void **state) {
    (void)state;
    write_text(scratch_path("keep/photos/00.dng").text, "raw");
    assert_refused(scratch_path("keep/photos").text, "00.dng, which likeness did not write");
    assert_refused(scratch_path("keep/photos/00.dng").text, "not a folder");

    test_path folder = scratch_path("keep/out");
    write_whole(folder.text, "one");
    lk_output output;
    lk_error err;
    assert_fails(lk_output_begin(&output, folder.text, "scan.json", "likeness-scan", &err), LK_BAD_INPUT,
                 &err, "not a likeness-scan folder");

    test_path notes = scratch_path("keep/out/views/one/notes.txt"),
              map = scratch_path("keep/out/views/one/map");
    stage(&output, folder.text, "two");
    write_text(notes.text, "mine");
    assert_fails(lk_output_commit(&output, &err), LK_BAD_INPUT, &err, "keep/out", "views/one/notes.txt");
    assert_refused(folder.text, "views/one/notes.txt");
    assert_int_equal(remove(notes.text), 0);

    write_text(map.text, "retouched");
    assert_refused(folder.text, "views/one/map has changed");
    write_text(map.text, "ONE");
    const struct timespec later[2] = {{.tv_sec = time(NULL) + 60}, {.tv_sec = time(NULL) + 60}};
    assert_int_equal(utimensat(AT_FDCWD, map.text, later, 0), 0);
    assert_refused(folder.text, "views/one/map has changed");
    assert_int_equal(count_entries(scratch_path("keep").text), 2);
}

static void refuses_the_current_folder(void **state) {
    (void)state;
    char home[PATH_MAX];
    assert_non_null(getcwd(home, sizeof home));
    assert_int_equal(chdir(scratch_path("here/.").text), 0);
    assert_refused(".", "current folder");
    assert_int_equal(chdir(home), 0);
}

static void clears_up_after_a_killed_run_but_not_a_living_one(void **state) {
    (void)state;
    test_path folder = scratch_path("killed/out");
    lk_output living, doomed;
    lk_error err;
    stage(&living, folder.text, "living");
    pid_t child = fork();
    if (!child) {
        stage(&doomed, folder.text, "doomed");
        (void)raise(SIGKILL);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    assert_int_equal(count_entries(scratch_path("killed").text), 2);
    write_whole(folder.text, "next");
    assert_ok(lk_output_commit(&living, &err), &err);
    assert_true(path_exists(scratch_path("killed/out/views/living").text));
    assert_int_equal(count_entries(scratch_path("killed").text), 1);
}

static void puts_back_a_folder_that_a_killed_run_had_moved_aside(void **state) {
    (void)state;
    const test_path folder = scratch_path("aside/out");
    lk_output output;
    write_whole(folder.text, "earlier");
    write_text(scratch_path("aside/.out.likeness-partial-abcdef/new/file").text, "");
    assert_int_equal(rename(folder.text, scratch_path("aside/.out.likeness-partial-abcdef/old").text), 0);
    stage(&output, folder.text, "next");
    lk_output_discard(&output);
    assert_true(path_exists(scratch_path("aside/out/views/earlier").text));
    assert_int_equal(count_entries(scratch_path("aside").text), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(appears_only_on_commit),
        cmocka_unit_test(replaces_its_own_folder_on_any_file_system),
        cmocka_unit_test(keeps_what_it_did_not_write),
        cmocka_unit_test(refuses_the_current_folder),
        cmocka_unit_test(clears_up_after_a_killed_run_but_not_a_living_one),
        cmocka_unit_test(puts_back_a_folder_that_a_killed_run_had_moved_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
