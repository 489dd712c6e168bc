// What the build assumes of the libraries that it finds.
#include "tests/support/support.h"

#include <cblas.h>

// The pthread build keeps a pool of its own, which competes with ours and ignores --threads.
static void openblas_starts_no_threads_of_its_own(void **state) {
    (void)state;
    if (openblas_get_parallel() == OPENBLAS_THREAD)
        fail_msg("OpenBLAS is the pthread build; install the OpenMP one (libopenblas-openmp-dev)");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(openblas_starts_no_threads_of_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
