/* The largest Nc, on threads with small stacks. */
#include "tests/support/own_kernel.h"

static void expect_checked_on_small_stacks(const char *spec)
{
    expect_exit(run("OMP_NUM_THREADS=2", "OMP_WAIT_POLICY=passive", "OMP_STACKSIZE=512K", "sh", "-c",
                    "ulimit -s 1024 && exec \"$0\" check \"$1\" --dims=2,2,2,2 --backend=host",
                    built("bin/latforge"), spec),
                0, "");
}

DEFINE_TEST(spinors_of_the_largest_nc_are_checked)
{
    expect_checked_on_small_stacks(
        write_text("spec.json", quoted(text("{'kernel': 'gamma', 'nc': %d}", SANITIZED ? 16384 : 65536))));
}

DEFINE_TEST(links_of_the_largest_nc_are_checked)
{
    expect_checked_on_small_stacks(write_text("spec.json", quoted("{'kernel': 'link_naik', 'nc': 64}")));
}

DEFINE_TEST(a_users_kernel_holds_whole_spinors_of_the_largest_nc)
{
    expect_checked_on_small_stacks(spec_of(
        BODY "{ store_out(a, t->x, lf_spinor_scale(2, load_in(a, t->x))); }", OUT_AND_IN ", 'nc': 65536"));
}

TEST_MAIN(TEST(spinors_of_the_largest_nc_are_checked), TEST(links_of_the_largest_nc_are_checked),
          TEST(a_users_kernel_holds_whole_spinors_of_the_largest_nc))
