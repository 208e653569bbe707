#include "image/format/section.h"

#include "base/sorted.h"

const image_section *image_sections(const image *kernel, size_t *count)
{
    *count = kernel->sections->len;
    return (const image_section *)kernel->sections->data;
}

const image_section *image_section_at(const image *kernel, uint64_t address)
{
    const size_t count = array_count_up_to(kernel->sections, image_section, address);
    const image_section *section = count ? &g_array_index(kernel->sections, image_section, count - 1) : NULL;
    return section && address - section->address < section->size ? section : NULL;
}

const image_section *section_named(const image *kernel, const char *name)
{
    for (guint i = 0; i < kernel->sections->len; i++)
        if (g_str_equal(g_array_index(kernel->sections, image_section, i).name, name))
            return &g_array_index(kernel->sections, image_section, i);
    return NULL;
}

const uint8_t *image_bytes(const image *kernel, uint64_t address, size_t *available)
{
    const image_section *section =
        address < kernel->per_cpu.size ? &kernel->per_cpu : image_section_at(kernel, address);
    if (!section || !section->bytes)
        return NULL;
    *available = section->size - (address - section->address);
    return section->bytes + (address - section->address);
}

const uint8_t *image_span(const image *kernel, uint64_t address, uint64_t size)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(kernel, address, &available);
    return size <= available ? bytes : NULL;
}

bool image_holds_code(const image *kernel, uint64_t address, uint64_t size)
{
    const image_section *section = image_section_at(kernel, address);
    return section && section->executable && size <= section->size - (address - section->address);
}

const char *image_string(const image *kernel, uint64_t address)
{
    size_t available = 0;
    const char *text = (const char *)image_bytes(kernel, address, &available);
    size_t length = 0;
    while (length < available && g_ascii_isprint(text[length]))
        length++;
    return length < available && text[length] == '\0' ? text : NULL;
}

static void split_at(image *kernel, uint64_t address)
{
    image_section *head = (image_section *)image_section_at(kernel, address);
    if (!head || head->address == address)
        return;
    image_section tail = *head;
    head->size = address - head->address;
    tail.address = address;
    tail.size -= head->size;
    tail.bytes = head->bytes ? head->bytes + head->size : NULL;
    g_array_insert_val(kernel->sections, (guint)(head - (image_section *)kernel->sections->data) + 1, tail);
}

void sections_mark(image *kernel, uint64_t start, uint64_t end, void (*mark)(image_section *))
{
    if (start >= end)
        return;
    split_at(kernel, start);
    split_at(kernel, end);
    for (guint i = 0; i < kernel->sections->len; i++) {
        image_section *section = &g_array_index(kernel->sections, image_section, i);
        if (section->address >= start && section->address < end)
            mark(section);
    }
}

void section_mark_data(image_section *section)
{
    section->executable = section->is_text = false;
}

static void mark_constant(image_section *section)
{
    section->constant = section->bytes != NULL;
}

static void mark_variable(image_section *section)
{
    section->constant = false;
}

void sections_bound_constants(image *kernel, uint64_t data, uint64_t written_start, uint64_t written_end)
{
    sections_mark(kernel, 0, UINT64_MAX, mark_variable);
    const image_section *section = section_named(kernel, ".rodata");
    const uint64_t start = section ? section->address : data;
    /* Without section headers, nothing tells the rest of .rodata from the tables that follow it. */
    const uint64_t end = section ? section->address + section->size : written_end;
    if (!start || !written_start || !written_end)
        return;
    sections_mark(kernel, start, end, mark_constant);
    sections_mark(kernel, written_start, written_end, mark_variable);
}
