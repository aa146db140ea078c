/* MILC's weights allow for the signs in its links, so these are smeared just as they come. */
#include "milc/arrays.h"

static lf_field *as_they_are(const void *array)
{
    return milc_wrap_links(array, LF_NO_PHASES, LF_NO_SIGN);
}

void qudaLoadKSLink(int precision, QudaFatLinkArgs_t args, const double weights[6], void *links, void *fat,
                    void *lng)
{
    (void)args;
    milc_enter(__func__, precision);
    lf_field *our_fat = milc_new_links(), *our_long = lng ? milc_new_links() : NULL;
    milc_check(lf_links_fatten(our_fat, our_long, milc_load_links(as_they_are(links)), weights));
    milc_check(lf_field_copy(as_they_are(fat), our_fat));
    if (lng)
        milc_check(lf_field_copy(as_they_are(lng), our_long));
    milc_leave();
}

void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t args, const double weights[6], void *links,
                            void *fat, void *projected)
{
    (void)args;
    milc_enter(__func__, precision);
    lf_field *smeared = milc_new_links();
    milc_check(lf_links_fatten(smeared, NULL, milc_load_links(as_they_are(links)), weights));
    if (fat)
        milc_check(lf_field_copy(as_they_are(fat), smeared));
    milc_check(lf_links_project(smeared, smeared, NULL));
    milc_check(lf_field_copy(as_they_are(projected), smeared));
    milc_leave();
}
