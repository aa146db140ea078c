#include "generator/base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

/* A mark comes before any that is a prefix of it. */
static const struct {
    const char *mark;
    size_t length;
    const char *encoding;
} marks[] = {{"\xef\xbb\xbf", 3, NULL},   {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"},
             {"\xff\xfe", 2, "UTF-16LE"}, {"\xfe\xff", 2, "UTF-16BE"},     {"", 0, NULL}};

static lf_status convert(lf_text *text, const char *encoding, char *bytes, size_t count, lf_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? LF_NO_MEMORY(error)
                               : LF_FAIL(error, LF_ERR_SPEC,
                                         "this system cannot convert %s; save the spec as UTF-8", encoding);
    bool is_sound = true;
    while (count && is_sound) {
        char chunk[4096], *end = chunk;
        size_t room = sizeof chunk;
        is_sound = iconv(converter, &bytes, &count, &end, &room) != (size_t)-1 || errno == E2BIG;
        lf_text_append(text, chunk, sizeof chunk - room);
    }
    iconv_close(converter);
    return is_sound ? LF_OK
                    : LF_FAIL(error, LF_ERR_SPEC, "the text is marked as %s, but is cut or damaged here",
                              encoding);
}

lf_status lf_decode(lf_text *text, const char *bytes, size_t count, lf_error *error)
{
    int i = 0;
    while (count < marks[i].length || memcmp(bytes, marks[i].mark, marks[i].length) != 0)
        i++;
    bytes += marks[i].length;
    count -= marks[i].length;
    if (marks[i].encoding)
        LF_TRY(convert(text, marks[i].encoding, (char *)bytes, count, error));
    else
        lf_text_append(text, bytes, count);
    return lf_text_check(text, error);
}
