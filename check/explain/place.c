#include "check/explain/place.h"

#include "exec/text/instruction_text.h"
#include "image/details/details.h"

void place_record_source(const check_target *target, node *element, uint64_t address)
{
    g_autofree char *file = NULL;
    unsigned line;
    if (image_source_line(target->kernel, address, &file, &line)) {
        node_set(element, "file", file);
        node_set_count(element, "line", line);
    }
}

void place_record(const check_target *target, node *element, uint64_t address, bool with_source)
{
    g_autofree char *location = image_locate(target->kernel, address);
    node_set_hex(element, "address", address);
    node_set(element, "location", location);
    if (with_source)
        place_record_source(target, element, address);
}

char *doubt_text(const check_target *target, const doubt *raised)
{
    if (!raised->at)
        return g_strdup(raised->text);
    g_autofree char *location = image_locate(target->kernel, raised->at->address);
    g_autofree char *quoted = raised->quotes ? instruction_text(raised->at->decoded) : NULL;
    return quoted ? g_strdup_printf("at %s (0x%" PRIx64 "): `%s` %s", location, raised->at->address, quoted,
                                    raised->text)
                  : g_strdup_printf("at %s (0x%" PRIx64 "): %s", location, raised->at->address, raised->text);
}
