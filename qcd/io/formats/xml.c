#include "qcd/io/formats/xml.h"

#include <string.h>

#define BLANKS " \t\r\n"

/* Quotes are not followed, since real files leave them open. */
const char *lf_xml_find(const char *xml, const char *name)
{
    const size_t length = strlen(name);
    while (xml && (xml = strchr(xml, '<'))) {
        if (strncmp(++xml, "!--", 3) == 0) {
            xml = strstr(xml, "-->");
            continue;
        }
        const char *end = xml + strcspn(xml, BLANKS "<>/"), *colon = memchr(xml, ':', (size_t)(end - xml));
        const char *local = colon ? colon + 1 : xml;
        if ((size_t)(end - local) != length || memcmp(local, name, length) != 0)
            continue;
        const char *closing = strchr(end, '>');
        return !closing ? NULL : closing[-1] == '/' ? "" : closing + 1;
    }
    return NULL;
}

lf_xml_value lf_xml_text(const char *xml, const char *name)
{
    lf_xml_value value = {""};
    const char *start = lf_xml_find(xml, name);
    if (!start)
        return value;
    start += strspn(start, BLANKS);
    size_t length = strcspn(start, "<");
    while (length && strchr(BLANKS, start[length - 1]))
        length--;
    const int room = (int)(sizeof value.text - sizeof "...");
    const bool fits = length <= (size_t)room;
    snprintf(value.text, sizeof value.text, "%.*s%s", fits ? (int)length : room, start, fits ? "" : "...");
    return value;
}

const char *lf_xml_contents(const char *xml, const char *name, size_t *length)
{
    const char *start = lf_xml_find(xml, name);
    lf_xml_value end_tag;
    snprintf(end_tag.text, sizeof end_tag.text, "</%s>", name);
    *length = 0;
    for (const char *end = start; end && (end = strstr(end, end_tag.text)); end++)
        *length = (size_t)(end - start);
    return start ? start : "";
}

lf_status lf_xml_integers(const lf_input *in, const char *xml, const char *name, int count, int least,
                          int most, int *numbers)
{
    const lf_xml_value given = lf_xml_text(xml, name);
    if (!*given.text)
        return LF_OK;
    lf_xml_value words = given, tag;
    snprintf(tag.text, sizeof tag.text, "<%s>", name);
    char *rest, *word = strtok_r(words.text, BLANKS, &rest);
    int found = 0;
    for (; word && found < count; word = strtok_r(NULL, BLANKS, &rest))
        LF_TRY(lf_parse_integer(in, tag.text, word, least, most, &numbers[found++]));
    if (word || found < count)
        return LF_BAD_FILE(in, "%s is \"%s\"; expected %d number%s", tag.text, given.text, count,
                           count > 1 ? "s" : "");
    return LF_OK;
}

void lf_xml_print_escaped(lf_text *out, const char *text, size_t length)
{
    for (; length--; text++)
        if (*text == '<' || *text == '>' || *text == '&')
            lf_text_print(out, "&%s;", *text == '<' ? "lt" : *text == '>' ? "gt" : "amp");
        else
            lf_text_append(out, text, 1);
}
