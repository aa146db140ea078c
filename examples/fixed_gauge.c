/* Thermalises a small SU(3) lattice, fixes Landau gauge, and writes the links. */
#include <latforge/latforge.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: fixed_gauge OUTPUT\n");
        return 2;
    }
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
    lf_gaugefix_report report = {.size = sizeof report};
    lf_context *context;
    lf_lattice *lattice;
    lf_field *links;
    bool failed = lf_context_create(NULL, &context) ||
                  lf_lattice_get(context, (int[]){4, 4, 4, 8}, &lattice) ||
                  lf_field_create(lattice, &params, &links) || lf_links_unit(links);
    for (int sweep = 0; !failed && sweep < 20; sweep++)
        failed = lf_links_overrelax(links) || lf_links_heatbath(links, 6.0, 2026, sweep);
    failed = failed || lf_links_fix_gauge(links, NULL, NULL, &report) || lf_gauge_write(links, argv[1], NULL);
    if (failed)
        fprintf(stderr, "%s\n", lf_context_error(context));
    else
        printf("functional %.12f, theta %.1e\n", report.functional, report.theta);
    lf_context_destroy(context);
    return failed;
}
