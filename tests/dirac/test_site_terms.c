/* Gamma matrices, twists and the clover term, against their definitions. */
#include "tests/support/support.h"

static lf_field *random_spinor(lf_basis basis, uint64_t seed)
{
    return fill_random(spinor_field(lattice_of(4, 2, 2, 6), .ns = 4, .basis = basis), seed);
}

static lf_field *gamma_times(int mu, const lf_field *in)
{
    lf_field *out = blank_like(in);
    expect_ok(lf_spinor_gamma(out, mu, in));
    return out;
}

/* Shapes 1 to 3 are (0, i sigma_k; -i sigma_k, 0), 4 is (0, 1; 1, 0) and 5 is (1, 0; 0, -1), or negated. */
static cplx element_of(int shape, int row, int column)
{
    const cplx pauli[3][2][2] = {{{0, 1}, {1, 0}}, {{0, -I}, {I, 0}}, {{1, 0}, {0, -1}}};
    const int kind = abs(shape), sign = shape / kind, lower = row < 2 ? 1 : -1;
    if (kind > 3)
        return sign * (kind == 4 ? column == (row ^ 2) : (column == row) * lower);
    return row / 2 == column / 2 ? 0 : sign * lower * I * pauli[kind - 1][row % 2][column % 2];
}

DEFINE_TEST(each_basis_has_its_gamma_matrices)
{
    static const int shapes[4][5] = {[LF_DEGRAND_ROSSI] = {1, -2, 3, 4, 5},
                                     [LF_UKQCD] = {1, 2, 3, 5, 4},
                                     [LF_CHIRAL] = {-1, -2, -3, -4, -5},
                                     [LF_DIRAC_PAULI] = {-1, -2, -3, 5, -4}};
    for (lf_basis basis = LF_DEGRAND_ROSSI; basis <= LF_DIRAC_PAULI; basis++) {
        const lf_field *in = random_spinor(basis, 1), *product = in;
        const cplx *v = values_of(in);
        for (int mu = 1; mu <= 5; mu++) {
            cplx *wanted = scratch((size_t)size_of(in), sizeof *wanted);
            for (int64_t i = 0; i < size_of(in); i++)
                for (int64_t spin = 0; spin < 4; spin++)
                    wanted[i] += element_of(shapes[basis][mu - 1], (int)(i / 3 % 4), (int)spin) *
                                 v[i / 12 * 12 + 3 * spin + i % 3];
            expect_below(plain_distance(size_of(in), values_of(gamma_times(mu, in)), wanted), 0);
        }
        for (int mu = 4; mu >= 1; mu--)
            product = gamma_times(mu, product);
        expect_below(distance_between(product, gamma_times(5, in)), 0);
    }
}

DEFINE_TEST(chiral_projectors_split_a_field_into_eigenvectors)
{
    const lf_field *in = random_spinor(LF_UKQCD, 1);
    lf_field *left = copy_of(in), *right = blank_like(in);
    expect_ok(lf_spinor_chiral(left, -1, left));
    expect_ok(lf_spinor_chiral(right, 1, in));
    expect_below(distance_from_multiple(gamma_times(5, left), -1, left), 0);
    expect_below(distance_between(gamma_times(5, right), right), 0);
    expect_ok(lf_blas_axpy(1, left, right));
    expect_below(distance_between(right, in), 1e-15);
}

static lf_field *clover_field(lf_field_params params)
{
    params.kind = LF_CLOVER;
    return field_of(lattice_of(4, 2, 2, 6), params);
}

static lf_field *rough_clover(void)
{
    lf_field *clover = clover_field((lf_field_params){0});
    expect_ok(
        lf_clover_build(clover, fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = 3), 1, 5), 0.2, 0.3));
    return clover;
}

/* A v = v - sum c gamma_mu gamma_nu F_mu,nu v */
DEFINE_TEST(the_clover_term_is_made_of_the_field_strength)
{
    const lf_field *in = random_spinor(LF_DEGRAND_ROSSI, 1),
                   *links = fill_gauge(link_field(lf_field_lattice(in), .nc = 3), 1, 5);
    lf_field *strength = matrix_field(lf_field_lattice(in), .nc = 3), *wanted = copy_of(in),
             *got = blank_like(in);
    for (int mu = 0; mu < 4; mu++)
        for (int nu = mu + 1; nu < 4; nu++) {
            expect_ok(lf_links_field_strength(strength, links, nu, mu));
            expect_ok(lf_blas_axpy(
                nu == 3 ? 0.3 : 0.2,
                gamma_times(mu + 1, gamma_times(nu + 1, transformed(in, values_of(strength)))), wanted));
        }
    expect_ok(lf_site_term_apply(got, &(lf_site_term){sizeof(lf_site_term), .clover = rough_clover()}, in));
    expect_below(distance_between(got, wanted), 1e-14);
    expect_true(distance_between(got, in) > 0.1);
}

/* U_y(x) = exp(i b x diag(1, -1, 0)) has the plaquette exp(i b diag(1, -1, 0)) everywhere. */
DEFINE_TEST(a_constant_field_has_its_strength)
{
    lf_field *links = fill_gauge(link_field(lattice_of(4, 2, 2, 6), .nc = 3), 0, 0),
             *strength = matrix_field(lf_field_lattice(links), .nc = 3);
    cplx *u = values_of(links), *wanted = scratch((size_t)size_of(strength), sizeof *wanted);
    for (int64_t site = 0; site < size_of(strength) / 9; site++) {
        u[36 * site + 9] = cexp(I * M_PI / 2 * (double)(site % 4));
        u[36 * site + 13] = conj(u[36 * site + 9]);
        wanted[9 * site] = I * sin(M_PI / 2);
        wanted[9 * site + 4] = -wanted[9 * site];
    }
    expect_ok(lf_links_field_strength(strength, set_values(links, u), 0, 1));
    expect_below(plain_distance(size_of(strength), values_of(strength), wanted), 1e-15);
    expect_ok(lf_links_field_strength(strength, links, 1, 3));
    expect_below(plain_distance(size_of(strength), values_of(strength), NULL), 1e-15);
}

DEFINE_TEST(a_packed_host_array_is_read_and_written_in_its_order)
{
    const lf_field *in = random_spinor(LF_DEGRAND_ROSSI, 1);
    const int64_t sites = size_of(in) / 12;
    double *packed = scratch((size_t)sites * 72, sizeof *packed),
           *back = scratch((size_t)sites * 72, sizeof *back);
    const cplx *v = values_of(in);
    cplx *wanted = scratch((size_t)size_of(in), sizeof *wanted);
    uint64_t seed = 2;
    for (int64_t block = 0; block < 2 * sites; block++) {
        double *next = packed + 36 * block;
        for (int row = 0; row < 6; row++) {
            *next = random_uniform(&seed);
            wanted[6 * block + row] = *next++ * v[6 * block + row];
        }
        for (int column = 0; column < 6; column++)
            for (int row = column + 1; row < 6; row++) {
                const cplx z = random_complex(&seed);
                *next++ = creal(z);
                *next++ = cimag(z);
                wanted[6 * block + row] += z * v[6 * block + column];
                wanted[6 * block + column] += conj(z) * v[6 * block + row];
            }
    }
    const lf_field_params host = {sizeof host, LF_CLOVER, .order = LF_MILC, .site_order = LF_LEXICOGRAPHIC,
                                  .location = LF_ON_HOST};
    lf_field *wrapped, *clover = clover_field((lf_field_params){0}), *got = blank_like(in);
    expect_ok(lf_field_wrap(lf_field_lattice(in), &host, (void *[]){packed},
                            (size_t)sites * 72 * sizeof *packed, &wrapped));
    expect_ok(lf_field_copy(clover, wrapped));
    expect_ok(lf_site_term_apply(got, &(lf_site_term){sizeof(lf_site_term), .clover = clover}, in));
    expect_below(plain_distance(size_of(in), values_of(got), wanted), 1e-14);
    expect_ok(lf_field_save(clover, back, (size_t)sites * 72));
    assert_memory_equal(back, packed, (size_t)sites * 72 * sizeof *packed);
}

/* On one flavour if there is no split. */
static void apply(lf_site_term term, lf_field *const out[2], lf_field *const in[2])
{
    if (term.split != 0)
        expect_ok(lf_site_term_apply_doublet(out, &term, in));
    for (int flavour = 0; flavour < 2 && term.split == 0; flavour++)
        expect_ok(lf_site_term_apply(out[flavour], &term, in[flavour]));
}

static void check_term(lf_site_term term)
{
    lf_field *in[2] = {random_spinor(LF_DEGRAND_ROSSI, 1), random_spinor(LF_DEGRAND_ROSSI, 2)};
    lf_field *out[2] = {blank_like(*in), blank_like(*in)}, *adjoint[2] = {blank_like(*in), blank_like(*in)};
    apply(term, out, in);
    for (int flavour = 0; flavour < 2; flavour++) {
        lf_field *wanted = copy_of(in[flavour]);
        if (term.clover)
            expect_ok(
                lf_site_term_apply(wanted, &(lf_site_term){sizeof term, .clover = term.clover}, wanted));
        const double twist = flavour && term.split != 0 ? -term.twist : term.twist;
        expect_ok(lf_blas_caxpy((lf_complex){0, twist}, gamma_times(5, in[flavour]), wanted));
        expect_ok(lf_blas_axpy(-term.split, in[!flavour], wanted));
        expect_below(distance_between(out[flavour], wanted), 1e-14);
    }
    term.dagger = true;
    apply(term, adjoint, in);
    expect_below(cabs(inner_product(in[0], out[0]) + inner_product(in[1], out[1]) -
                      inner_product(adjoint[0], in[0]) - inner_product(adjoint[1], in[1])),
                 1e-10);
    term.inverse = true;
    apply(term, adjoint, adjoint);
    term.dagger = false;
    apply(term, out, out);
    for (int flavour = 0; flavour < 2; flavour++)
        expect_below(distance_between(out[flavour], in[flavour]) +
                         distance_between(adjoint[flavour], in[flavour]),
                     1e-12);
}

DEFINE_TEST(each_term_has_its_adjoint_and_its_inverse)
{
    static const double twists[][2] = {{0.3, 0.1}, {-0.4, 0}, {0, 0}};
    lf_field *clover = rough_clover(), *inverse = blank_like(clover);
    for (size_t i = 0; i < (SANITIZED ? 1 : COUNT(twists)); i++) {
        const double twist = twists[i][0], split = twists[i][1];
        expect_ok(lf_clover_invert(inverse, clover, twist, split));
        check_term((lf_site_term){sizeof(lf_site_term), clover, inverse, twist, .split = split});
        check_term((lf_site_term){sizeof(lf_site_term), .twist = twist, .split = split});
    }
}

DEFINE_TEST(a_singular_block_is_an_error_that_names_its_site)
{
    lf_field *clover = rough_clover(), *inverse = copy_of(clover);
    const lf_field *before = copy_of(inverse);
    cplx *values = values_of(clover);
    double *block = (double *)values + (int64_t)(3 + 4 * (1 + 2 * (0 + 2 * 4))) * 72 + 36;
    /* Rank one, which rounding hides; zero; and no number. */
    const double fillings[] = {0.1, 0, NAN};
    for (size_t i = 0; i < COUNT(fillings); i++) {
        for (int k = 0; k < 36; k++)
            block[k] = k < 6 || k % 2 == 0 ? fillings[i] : 0;
        expect_error(lf_clover_invert(inverse, set_values(clover, values), 0, 0), LF_ERR_NUMERIC,
                     "site 3,1,0,4");
        expect_true(same_bits(inverse, before));
    }
    for (int k = 0; k < 36; k++)
        block[k] = k == 0 ? 1e-5 : k < 6;
    lf_field *half =
        field_of(lf_field_lattice(clover), (lf_field_params){.kind = LF_CLOVER, .precision = LF_HALF});
    expect_error(lf_clover_invert(half, set_values(clover, values), 0, 0), LF_ERR_NUMERIC,
                 "use single precision");
    /* A zero diagonal is no obstacle, and neither is a twisted zero. */
    memset(block, 0, 36 * sizeof *block);
    expect_ok(lf_clover_invert(inverse, set_values(clover, values), 0.5, 0));
    block[6] = block[24] = block[34] = 1;
    expect_ok(lf_clover_invert(inverse, set_values(clover, values), 0, 0));
    expect_below(plain_distance(18, values_of(inverse) + ((cplx *)block - values), (cplx *)block), 1e-15);
}

DEFINE_TEST(bad_arguments_are_refused)
{
    lf_field *v = random_spinor(LF_DEGRAND_ROSSI, 1), *w = copy_of(v), *pair[2] = {v, w},
             *clover = rough_clover();
    lf_field *staggered = spinor_field(lf_field_lattice(v), .ns = 1),
             *links = link_field(lf_field_lattice(v), .nc = 3);
    const size_t size = sizeof(lf_site_term);
    expect_error(
        lf_site_term_apply_doublet((lf_field *[]){v, v}, &(lf_site_term){size, .clover = clover}, pair),
        LF_ERR_ARGUMENT, "different fields");
    const lf_site_term untwisted = {size, .clover = clover};
    expect_error(lf_site_term_apply_doublet((lf_field *[]){v, NULL}, &untwisted, pair), LF_ERR_ARGUMENT,
                 "out[1]");
    expect_error(lf_site_term_apply_doublet(pair, &untwisted, (lf_field *[]){v, NULL}), LF_ERR_ARGUMENT,
                 "in[1]");
    expect_error(lf_spinor_gamma(w, 6, v), LF_ERR_ARGUMENT, "\"mu\" is 6");
    expect_error(lf_spinor_gamma(w, 0, v), LF_ERR_ARGUMENT, "\"mu\" is 0");
    expect_error(lf_spinor_gamma(w, 1, NULL), LF_ERR_ARGUMENT, "\"in\" is NULL");
    expect_true(lf_spinor_gamma(staggered, 1, staggered) != LF_OK);
    expect_text(lf_context_error(context), "four spins");
    expect_error(lf_spinor_chiral(w, 0, v), LF_ERR_ARGUMENT, "sign");
    expect_error(lf_site_term_apply(w, &(lf_site_term){size, .twist = NAN}, v), LF_ERR_ARGUMENT, "twist");
    expect_error(lf_site_term_apply(w, &(lf_site_term){size, .split = 1}, v), LF_ERR_ARGUMENT, "one flavour");
    expect_error(lf_site_term_apply(w, &(lf_site_term){size, .clover = links}, v), LF_ERR_ARGUMENT,
                 "takes double native clover terms");
    expect_error(lf_site_term_apply(w, &(lf_site_term){size, clover, .inverse = true}, v), LF_ERR_ARGUMENT,
                 "clover_inverse");
    expect_error(lf_site_term_apply_doublet(
                     pair, &(lf_site_term){size, .twist = 0.75, .split = 1.25, .inverse = true}, pair),
                 LF_ERR_NUMERIC, "no inverse");
    expect_error(lf_clover_build(links, links, 1, 1), LF_ERR_ARGUMENT, "needs clover terms");
    expect_error(lf_clover_build(clover, links, INFINITY, 1), LF_ERR_ARGUMENT, "finite");
    expect_error(lf_links_field_strength(matrix_field(lf_field_lattice(v), .nc = 3), links, 2, 2),
                 LF_ERR_ARGUMENT, "axes");
    expect_true(same_bits(v, w));
}

TEST_MAIN(TEST(each_basis_has_its_gamma_matrices), TEST(chiral_projectors_split_a_field_into_eigenvectors),
          TEST(the_clover_term_is_made_of_the_field_strength), TEST(a_constant_field_has_its_strength),
          TEST(a_packed_host_array_is_read_and_written_in_its_order),
          TEST(each_term_has_its_adjoint_and_its_inverse),
          TEST(a_singular_block_is_an_error_that_names_its_site), TEST(bad_arguments_are_refused))
