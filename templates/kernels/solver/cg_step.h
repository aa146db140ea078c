/* The scalar steps of CG, on the device: alpha after A p, or with the option direction beta after the new
 * residual. Each right-hand side has one thread, which the launch treats as a site. */
#include "math/decode.h"
#include "solver/cg_state.h"

/* The value of an exact sum that another kernel has accumulated. */
LF_INLINE double sum_in(const lf_word *words)
{
    const int top = (int)words[LF_SUM_TOP];
    const lf_word *last = words + (top >= 2 && top < LF_SUM_TOP ? top : 2);
    return top == LF_SUM_DECODED
               ? lf_double_from_bits(words[0])
               : lf_sum_decode(top, (long long)last[0], (long long)last[-1], (long long)last[-2]);
}

/* Zeroes an accumulator for the next iteration. Call it last: the compiler cannot move a load ahead of it. */
LF_INLINE void clear(lf_word *words)
{
    for (int i = 0; i < LF_SUM_WORDS; i++)
        words[i] = 0;
}

/* The step of one shifted system in multi-shift CG. Its residual is zeta times that of the base system. */
LF_INLINE void step_shifted(lf_cg_shifted *w, const lf_cg_scalars *before, double alpha)
{
    const double old = w->zeta, now = w->next_zeta;
    w->zeta = now;
    w->next_zeta =
        now * old * before->last_alpha /
        (alpha * before->beta * (old - now) + old * before->last_alpha * (1 + w->extra_shift * alpha));
    w->alpha = alpha * w->next_zeta / now;
    w->beta = before->beta * (now / old) * (now / old);
    w->iterations++;
}

/* alpha = |r|^2 / p^+ (A + shift) p for system i, and the coefficients that follow from it. */
LF_INLINE void find_step_length(lf_cg_state *state, int i)
{
    const lf_cg_scalars before = state->systems[i];
    lf_cg_scalars *s = &state->systems[i];
    const double largest = lf_double_from_bits(state->of_p[i][1][LF_SUM_TOP]);
    const double alpha = before.r2 / (sum_in(state->pap[i]) + before.shift * sum_in(state->of_p[i][0]));
    s->broke_down = !(alpha > 0 && alpha * 0 == 0);
    s->last_alpha = s->alpha = s->broke_down ? 0 : alpha;
    s->of_ap = state->gain != 0 ? -s->alpha * state->gain * largest : -s->alpha;
    s->weights = before.weights + (before.aim2 > 0 ? before.aim2 / before.r2 : 0);
    s->z_step = s->weights < 1 ? s->alpha * (1 - s->weights) : 0;
    s->of_p = -s->alpha * before.shift;
    for (lf_cg_shifted *w = state->shifted + i * state->shifts; w < state->shifted + (i + 1) * state->shifts;
         w++) {
        w->skip = w->is_done |= s->broke_down;
        if (!w->is_done)
            step_shifted(w, &before, alpha);
    }
    if (i == 0)
        state->iterations++;
    state->of_p[i][1][LF_SUM_TOP] = 0;
    clear(state->of_p[i][0]);
    clear(state->pap[i]);
}

/* beta = |r_new|^2 / |r|^2 for system i. It sets the skip flag when the host must take over: at convergence,
 * a breakdown, the limit of iterations, or when a reliable update is due. */
LF_INLINE void find_direction(lf_cg_state *state, int i)
{
    lf_cg_scalars *s = &state->systems[i];
    const double r2 = sum_in(state->rr[i]);
    s->beta = r2 / s->r2;
    s->gamma = 1;
    s->r2 = r2;
    s->peak2 = r2 > s->peak2 ? r2 : s->peak2;
    const int meets_aim = s->aim2 > 0 && (1 - s->weights) * r2 <= s->aim2;
    if (s->broke_down || meets_aim || !(r2 > s->goal2 && r2 >= s->fall2 * s->peak2) ||
        state->iterations >= state->limit)
        state->skip = *state->signal = 1;
    for (lf_cg_shifted *w = state->shifted + i * state->shifts; w < state->shifted + (i + 1) * state->shifts;
         w++) {
        w->is_done |= !(w->next_zeta * w->next_zeta * r2 > w->floor2);
        w->skip = 1; /* until the next step length, which never comes if the host is needed */
    }
    clear(state->rr[i]);
}

LF_INLINE void lf_body(const lf_args *a, lf_thread *t)
{
    if (LF_OPTION_DIRECTION)
        find_direction((lf_cg_state *)a->g.state, (int)t->slot);
    else
        find_step_length((lf_cg_state *)a->g.state, (int)t->slot);
}
