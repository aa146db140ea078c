#include "qcd/io/formats/values.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/* A header has decimal points whatever locale the calling program has chosen. */
static locale_t enter_c_locale(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static void leave_c_locale(locale_t callers)
{
    if (callers)
        freelocale(uselocale(callers));
}

lf_status lf_parse_integer(const lf_input *in, const char *name, const char *text, int least, int most,
                           int *number)
{
    char *end;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        return LF_BAD_FILE(in, "%s is \"%.40s\"; allowed: a whole number from %d to %d", name, text, least,
                           most);
    *number = (int)value;
    return LF_OK;
}

lf_status lf_parse_checksum(const lf_input *in, const char *name, const char *text, uint32_t *word)
{
    char *end;
    const unsigned long long value = strtoull(text, &end, 16);
    if (end == text || *end || value > UINT32_MAX)
        return LF_BAD_FILE(in, "%s is \"%.40s\"; allowed: a hexadecimal number of 32 bits", name, text);
    *word = (uint32_t)value;
    return LF_OK;
}

lf_printed_mean lf_parse_mean(const char *text)
{
    lf_printed_mean mean;
    char plain[128];
    snprintf(mean.text, sizeof mean.text, "%s", text);
    snprintf(plain, sizeof plain, "%s", text);
    /* Fortran marks the exponent of a double with D, and some locales have a decimal comma. */
    for (char *c = plain; *c; c++)
        *c = (char)(*c == 'D' || *c == 'd' ? 'e' : *c == ',' ? '.' : *c);
    if (lf_scan_decimal(plain, &mean.value) != strlen(plain))
        mean.value = NAN;
    const char *point = strchr(plain, '.'), *exponent = strpbrk(plain, "eE");
    const double decimals = point ? (double)strspn(point + 1, DIGITS) : 0;
    mean.last_digit = pow(10, (exponent ? (double)strtol(exponent + 1, NULL, 10) : 0) - decimals);
    return mean;
}

lf_printed_mean lf_print_mean(double value)
{
    lf_printed_mean mean = {.value = value};
    const locale_t callers = enter_c_locale();
    snprintf(mean.text, sizeof mean.text, fabs(value) < 1e6 ? "%.15f" : "%.16e", value);
    leave_c_locale(callers);
    return mean;
}

void lf_print_exact(lf_text *out, double value)
{
    const locale_t callers = enter_c_locale();
    lf_text_print(out, "%.17g", value);
    leave_c_locale(callers);
}
