// What the build assumes of the libraries that it finds.
#include "tests/support/support.h"

#include <dlfcn.h>
#include <lapacke.h>

// OpenBLAS hangs under a cap on memory, and its results depend on its threads.
static void lapack_is_not_openblas(void **state) {
    (void)state;
    double matrix = 4;
    assert_int_equal(LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', 1, &matrix, 1), 0); // so that it is linked
    if (dlsym(RTLD_DEFAULT, "openblas_get_config"))
        fail_msg("OpenBLAS was loaded; install the reference LAPACK (liblapack3 and libblas3)");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(lapack_is_not_openblas)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
