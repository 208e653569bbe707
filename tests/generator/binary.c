#include "tests/generator/binary.h"

#include "tests/generator/command.h"

#include <elf.h>
#include <glib/gstdio.h>

enum { BUILD_SECONDS = 10 };

static void write_file(const char *folder, const char *name, const GString *contents)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    (void)g_remove(path); /* GLib 2.74 would not truncate it */
    if (!g_file_set_contents_full(path, contents->str, -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL))
        die("cannot write %s", path);
}

static GBytes *read_loaded(const char *folder, const char *name, uint64_t text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *file = NULL;
    if (!g_file_get_contents(path, &file, NULL, NULL))
        die("cannot read %s", path);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
    GByteArray *loaded = g_byte_array_new();
    for (const Elf64_Phdr *each = segments; each < segments + header->e_phnum; each++) {
        if (each->p_type != PT_LOAD || each->p_flags & PF_W || each->p_vaddr < text)
            continue;
        while (loaded->len < each->p_vaddr - text)
            g_byte_array_append(loaded, (const guint8 *)"", 1);
        g_byte_array_append(loaded, (const guint8 *)file + each->p_offset, (guint)each->p_filesz);
    }
    return g_byte_array_free_to_bytes(loaded);
}

static binary link_at(const char *folder, const char *name, uint64_t text, uint64_t globals)
{
    g_autofree char *line = g_strdup_printf(
        "ld -zseparate-code -znoexecstack -esyscall_entry -Ttext=%#lx -Tbss=%#lx kernel.o -o %s", text,
        globals, name);
    g_auto(GStrv) argv = g_strsplit(line, " ", -1);
    if (command_run(folder, BUILD_SECONDS, (const char *const *)argv) != 0)
        die("cannot link %s/kernel.o", folder);
    return (binary){text, globals, read_loaded(folder, name, text),
                    g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void binary_build(const program *kernel, const char *folder, binary *first, binary *second)
{
    write_file(folder, "kernel.s", kernel->source);
    write_file(folder, "kernel.profile", kernel->profile);
    if (command_run(folder, BUILD_SECONDS, (const char *const[]){"as", "kernel.s", "-o", "kernel.o", NULL}) !=
        0)
        die("cannot assemble:\n%s", kernel->source->str);
    *first = link_at(folder, "kernel.elf", 0xffffffff80001000, 0xffffffff80010000);
    *second = link_at(folder, "moved.elf", 0xffffffffb5a76000, 0xffffffffb5aab000);
}

void binary_clear(binary *linked)
{
    g_bytes_unref(linked->loaded);
    g_hash_table_unref(linked->decoded);
}

const instruction *binary_instruction(const binary *linked, uint64_t address)
{
    const instruction *known = g_hash_table_lookup(linked->decoded, GSIZE_TO_POINTER(address));
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(linked->loaded, &size);
    const uint64_t offset = address - linked->text;
    if (known || offset >= size)
        return known;
    instruction *decoded = g_new(instruction, 1);
    if (!instruction_decode(decoded, bytes + offset, size - offset, address))
        g_clear_pointer(&decoded, g_free);
    g_hash_table_insert(linked->decoded, GSIZE_TO_POINTER(address), decoded);
    return decoded;
}
