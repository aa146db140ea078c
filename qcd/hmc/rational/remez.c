/* The best approximation of degree n meets f at 2n + 1 nodes, and its error has equal peaks between them. So
 * this is Remez's algorithm in Maehly's form, which moves the nodes until the peaks are level.
 *
 * The nodes are placed in u = log y, where a Moebius map x -> y takes the cut of f to the negative axis. The
 * error is then a slowly varying multiple of prod_j tanh((u - u_j) / 4). The nodes start where Zolotarev's
 * closed form levels that product, which for a square root is already the answer.
 *
 * The interpolant is Thiele's continued fraction. Unlike the coefficients of two polynomials it loses no
 * digits on a wide range, so long double is enough. */
#include "qcd/hmc/rational/remez.h"

#include <math.h>

typedef long double real;

enum { MOST_NODES = 2 * LF_MOST_POLES + 1, MOST_ROUNDS = 30 };

/* y = t / (1 + bend t), where t = x + least. */
typedef struct {
    const lf_powers *f;
    real least, bend;
    int nodes;
    real u[MOST_NODES + 2];            /* the nodes, between the two ends of the range */
    real t[MOST_NODES], c[MOST_NODES]; /* r = c_0 + (t - t_0) / (c_1 + (t - t_1) / (c_2 + ...)) */
    real peak_at[MOST_NODES + 1], peak[MOST_NODES + 1];
} fit;

static real log_of(const lf_powers *f, real x)
{
    real sum = 0;
    for (int k = 0; k < f->count; k++)
        sum += f->powers[k] * logl(x + f->shifts[k]);
    return sum;
}

double lf_rational_miss(const lf_rational *r, const lf_powers *f, double x)
{
    const double miss = (double)fabsl(lf_rational_value(r, x) / expl(log_of(f, x)) - 1);
    return isnan(miss) ? INFINITY : miss;
}

static real t_of(const fit *a, real y)
{
    return y / (1 - a->bend * y);
}

static real elliptic_k(real complement)
{
    real a = 1, b = complement;
    for (int i = 0; i < 20; i++) {
        const real mean = (a + b) / 2;
        b = sqrtl(a * b);
        a = mean;
    }
    return M_PI / (2 * a);
}

/* sqrt(y / y_top) = dn((j - 1/2) K / nodes), with Jacobi's dn as a sum of hyperbolic secants. */
static void place_zolotarev_nodes(fit *a, real low, real high)
{
    const real k = elliptic_k(expl((low - high) / 2)),
               scale = M_PI / 2 / elliptic_k(sqrtl(-expm1l(low - high)));
    a->u[0] = low;
    a->u[a->nodes + 1] = high;
    for (int j = 1; j <= a->nodes; j++) {
        real dn = 0;
        for (int period = -60; period <= 60; period++)
            dn += scale / coshl(scale * k * ((j - 0.5L) / a->nodes - 2 * period));
        a->u[a->nodes + 1 - j] = high + 2 * logl(dn);
    }
}

static void swap(real *a, real *b)
{
    const real held = *a;
    *a = *b;
    *b = held;
}

/* Inverse differences. Taking the least one next keeps them stable. */
static void interpolate(fit *a)
{
    for (int j = 0; j < a->nodes; j++) {
        a->t[j] = t_of(a, expl(a->u[j + 1]));
        a->c[j] = expl(log_of(a->f, a->t[j] - a->least));
    }
    for (int k = 0; k < a->nodes; k++) {
        for (int j = k + 1; j < a->nodes; j++)
            if (fabsl(a->c[j]) < fabsl(a->c[k])) {
                swap(&a->c[j], &a->c[k]);
                swap(&a->t[j], &a->t[k]);
            }
        for (int j = k + 1; j < a->nodes; j++)
            a->c[j] = (a->t[j] - a->t[k]) / (a->c[j] - a->c[k]);
    }
}

/* r = p / q, and the derivative of q. */
typedef struct {
    real p, q, slope;
} fraction;

static fraction evaluate(const fit *a, real t)
{
    fraction now = {a->c[a->nodes - 1], 1, 0};
    real p_slope = 0;
    for (int k = a->nodes - 2; k >= 0; k--) {
        const fraction next = {a->c[k] * now.p + (t - a->t[k]) * now.q, now.p, p_slope};
        p_slope = a->c[k] * p_slope + (t - a->t[k]) * now.slope + now.q;
        now = next;
    }
    return now;
}

static real miss(const fit *a, real u)
{
    const real t = t_of(a, expl(u));
    const fraction r = evaluate(a, t);
    return fabsl(logl(r.p / r.q) - log_of(a->f, t - a->least));
}

/* The peak after node k, by golden section. The first and the last are at the ends of the range. */
static void find_peak(fit *a, int k)
{
    real near = a->u[k], far = a->u[k + 1];
    real best = k == 0 ? near : k == a->nodes ? far : near + 0.618L * (far - near), height = miss(a, best);
    for (int step = 0; step < 14 && k > 0 && k < a->nodes; step++) {
        const real trial = near + 0.618L * (best - near), value = miss(a, trial);
        if (value > height) {
            far = best;
            best = trial;
            height = value;
        } else {
            near = far;
            far = trial;
        }
    }
    a->peak_at[k] = best;
    a->peak[k] = height;
}

/* Gauss-Jordan elimination. Unknown i is then m[i][size] / m[i][i]. */
static void eliminate(int size, double m[][MOST_NODES + 2])
{
    for (int k = 0; k < size; k++) {
        int pivot = k;
        for (int i = k + 1; i < size; i++)
            pivot = fabs(m[i][k]) > fabs(m[pivot][k]) ? i : pivot;
        for (int j = k; j <= size; j++) {
            const double held = m[k][j];
            m[k][j] = m[pivot][j];
            m[pivot][j] = held;
        }
        for (int i = 0; i < size; i++)
            for (int j = size; j >= k && i != k; j--)
                m[i][j] -= m[i][k] / m[k][k] * m[k][j];
    }
}

/* Newton's step for the product of tanh, shortened if a node would pass a peak. The last unknown is the
 * logarithm of the common height. */
static void move_nodes(fit *a)
{
    const int size = a->nodes + 1;
    double m[MOST_NODES + 1][MOST_NODES + 2], share = 1;
    for (int k = 0; k < size; k++) {
        for (int j = 0; j < a->nodes; j++)
            m[k][j] = 0.5 / sinh((double)(a->peak_at[k] - a->u[j + 1]) / 2);
        m[k][a->nodes] = 1;
        m[k][size] = (double)logl(a->peak[k]);
    }
    eliminate(size, m);
    for (int j = 0; j < a->nodes; j++) {
        const double move = m[j][size] /= m[j][j];
        share = fmin(share, 0.9 * fabs((double)(a->peak_at[j + (move > 0)] - a->u[j + 1]) / move));
    }
    for (int j = 0; j < a->nodes; j++)
        a->u[j + 1] += share * m[j][size];
}

/* Levels the peaks, unless all exceed `error`, which no other nodes could then reach. Gives the highest. */
static real level(fit *a, double error)
{
    for (int round = 1;; round++) {
        real lowest = INFINITY, highest = 0;
        interpolate(a);
        for (int k = 0; k <= a->nodes; k++) {
            find_peak(a, k);
            lowest = fminl(lowest, a->peak[k]);
            highest = a->peak[k] <= highest ? highest : a->peak[k];
        }
        if (lowest > error || !(highest > 1.002L * lowest + 1e-16L) || round == MOST_ROUNDS)
            return highest;
        move_nodes(a);
    }
}

/* The zero of q between two values of t, at which its signs differ. */
static real bisect(const fit *a, real from, real to)
{
    const bool is_positive = evaluate(a, from).q > 0;
    for (int step = 0; step < 100; step++) {
        const real middle = (from + to) / 2;
        *((evaluate(a, middle).q > 0) == is_positive ? &from : &to) = middle;
    }
    return from;
}

/* The poles lie on the cut, where they are well apart in log(-y). */
static void expand(const fit *a, lf_rational *r)
{
    real constant = 0, before = a->least;
    for (int k = 0; k < a->nodes; k += 2)
        constant += a->c[k];
    r->constant = (double)constant;
    r->count = 0;
    bool was_positive = evaluate(a, before).q > 0;
    const int steps = 40 * (int)(a->u[a->nodes + 1] - a->u[0] + 50);
    for (int step = 0; step < steps && r->count < a->nodes / 2; step++) {
        const real t = t_of(a, -expl(a->u[0] - 25 + step / 40.0L));
        if ((evaluate(a, t).q > 0) != was_positive) {
            const real pole = bisect(a, before, t);
            const fraction there = evaluate(a, pole);
            r->residues[r->count] = (double)(there.p / there.slope);
            r->poles[r->count++] = (double)(a->least - pole);
            was_positive = !was_positive;
        }
        before = t;
    }
}

/* That of the rounded coefficients, at the peaks. */
static double final_error(const fit *a, const lf_rational *r)
{
    double worst = 0;
    for (int k = 0; k <= a->nodes; k++) {
        const double x = (double)(t_of(a, expl(a->peak_at[k])) - a->least);
        worst = fmax(worst, lf_rational_miss(r, a->f, x));
    }
    return worst;
}

bool lf_remez(const lf_powers *f, double top, double error, lf_rational *r)
{
    double total = 0;
    for (int k = 0; k < f->count; k++)
        total += f->powers[k];
    /* If the powers cancel, the cut ends at the last shift. */
    fit a = {f, f->shifts[0], fabs(total) < 1e-14 ? 1 / ((real)f->shifts[f->count - 1] - f->shifts[0]) : 0,
             .nodes = 3};
    const real low = -logl(1 / a.least + a.bend), high = -logl(1 / (top + a.least) + a.bend);
    *r = (lf_rational){.top = top};
    for (; a.nodes <= MOST_NODES; a.nodes += 2) {
        place_zolotarev_nodes(&a, low, high);
        const real highest = level(&a, error);
        if (!(highest <= error))
            continue;
        expand(&a, r);
        r->error = final_error(&a, r);
        if (r->error <= error || highest < error / 100)
            return r->error <= error;
    }
    return false;
}
