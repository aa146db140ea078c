#include "generator/prune/members.h"

#include "generator/prune/values.h"

/* The statement that only sets the member which is named at that place, or else an empty span. */
static lf_span store_at(const lf_source *s, int member)
{
    const lf_span none = {member, member};
    const int equals = lf_is(s, member + 1, "[") ? lf_after(s, member + 1) : member + 1;
    int start = member;
    while (lf_is_any(s, start - 1, ". ->") && s->code[start - 2]->symbol)
        start -= 2;
    if (start == member || !lf_is(s, equals, "=") || !lf_is_any(s, start - 1, "; { }"))
        return none;
    int end = equals + 1;
    while (!lf_is_any(s, end, "; , ) }"))
        end = lf_after(s, end);
    const bool is_all = lf_is(s, end, ";") && lf_is_pure(s, (lf_span){start, equals}) &&
                        lf_is_pure(s, (lf_span){equals + 1, end});
    return is_all ? (lf_span){start, end + 1} : none;
}

/* Whether the name at that place may be that of a member: in an access, as a macro's argument, or in the
 * declaration of another type's. */
static bool may_be_member(const lf_source *s, int at)
{
    return lf_is_any(s, at - 1, ". ->") || (lf_is_any(s, at - 1, "( ,") && lf_is_any(s, at + 1, ") ,")) ||
           s->code[at]->is_in_type;
}

/* The next place from `at` on that may name the member which is declared at `name`, or 0. */
static int next_mention(const lf_source *s, int name, int at)
{
    for (; at < s->code_count; at++)
        if (s->code[at]->symbol == s->code[name]->symbol && at != name && !s->code[at]->is_cut &&
            may_be_member(s, at))
            return at;
    return 0;
}

/* In a union, one member's stores are another's reads. */
static bool is_read(const lf_source *s, int name, bool in_union)
{
    for (int at = 1; (at = next_mention(s, name, at)); at = store_at(s, at).to)
        if (in_union || store_at(s, at).to == at)
            return true;
    return s->code[name]->symbol->is_foreign;
}

void lf_prune_members(lf_source *s, int brace)
{
    const bool in_union = lf_is(s, brace - 1, "union");
    lf_span rest = lf_inside(s, brace);
    while (rest.from < rest.to && lf_find(s, rest, "#") == rest.to) {
        const lf_span member = {rest.from, lf_find(s, rest, ";")};
        const int name = lf_find(s, member, ",") == member.to ? lf_declared_name(s, member) : 0;
        rest.from = member.to + 1;
        /* One member must stay. */
        const bool has_others = rest.from < rest.to || lf_has_survivor(s, (lf_span){brace + 1, member.from});
        if (!name || !has_others || is_read(s, name, in_union))
            continue;
        for (int at = 1; (at = next_mention(s, name, at));) {
            const lf_span store = store_at(s, at);
            lf_cut_with_comments(s, store.from, at = store.to);
        }
        lf_cut_with_comments(s, member.from, rest.from);
    }
}
