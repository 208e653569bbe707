#include "image/format/elf.h"

#include "image/format/section.h"

static bool check_machine(const GElf_Ehdr *header, GError **error)
{
    static const struct {
        unsigned number;
        const char *name;
    } machines[] = {
        {EM_AARCH64, "arm64"}, {EM_ARM, "32-bit Arm"}, {EM_RISCV, "RISC-V"}, {EM_PPC64, "PowerPC"},
        {EM_PPC, "PowerPC"},   {EM_S390, "s390"},      {EM_MIPS, "MIPS"},    {EM_LOONGARCH, "LoongArch"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (header->e_machine == machines[i].number)
            return fail(error, "built for another architecture, %s, not for x86-64", machines[i].name);
    if (header->e_machine != EM_X86_64 && header->e_machine != EM_386)
        return fail(error, "built for another architecture (ELF machine %u), not for x86-64",
                    header->e_machine);
    if (header->e_machine == EM_386 || header->e_ident[EI_CLASS] != ELFCLASS64)
        return fail(error,
                    "a 32-bit ELF file, not x86-64; if it wraps a 64-bit kernel for a boot loader, give "
                    "the file that it was made from (for xen.gz, xen-syms)");
    return header->e_ident[EI_DATA] == ELFDATA2LSB || fail(error, "a big-endian ELF file, not x86-64");
}

static bool check_type(const GElf_Ehdr *header, GError **error)
{
    if (header->e_type == ET_REL)
        return fail(error, "a module or object file, not a linked kernel");
    if (header->e_type == ET_CORE)
        return fail(error, "a core dump, not a kernel image");
    return header->e_type == ET_EXEC || header->e_type == ET_DYN ||
           fail(error, "an ELF file of type %u, not an executable", header->e_type);
}

static const uint8_t *file_span(const image *kernel, uint64_t offset, uint64_t size)
{
    size_t total = 0;
    const uint8_t *file = image_elf(kernel, &total);
    return offset <= total && size <= total - offset ? file + offset : NULL;
}

/* libelf takes header tables that lie past the end of the file for empty ones. */
static bool check_tables(const image *kernel, const GElf_Ehdr *header, GError **error)
{
    if (!file_span(kernel, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)) ||
        !file_span(kernel, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return fail(error, "the ELF file is cut short: its headers lie past its end");
    return true;
}

static bool add_section(image *kernel, image_section section, const uint64_t *offset, GError **error)
{
    if (section.size == 0)
        return true;
    if (section.address + section.size < section.address)
        return fail(error, "%s runs past the end of the address space", section.name);
    section.bytes = offset ? file_span(kernel, *offset, section.size) : NULL;
    if (offset && !section.bytes)
        return fail(error, "the ELF file is cut short: %s lies past its end", section.name);
    section.constant = section.constant && section.bytes;
    section.is_text = section.executable;
    g_array_append_val(kernel->sections, section);
    return true;
}

static bool read_sections(image *kernel, GError **error)
{
    size_t names = 0;
    if (elf_getshdrstrndx(kernel->elf, &names) != 0)
        return fail(error, "damaged section headers: %s", elf_errmsg(-1));
    for (Elf_Scn *next = elf_nextscn(kernel->elf, NULL); next; next = elf_nextscn(kernel->elf, next)) {
        GElf_Shdr header;
        if (!gelf_getshdr(next, &header))
            return fail(error, "damaged section headers: %s", elf_errmsg(-1));
        const bool in_file = header.sh_type != SHT_NOBITS;
        if (!(header.sh_flags & SHF_ALLOC) || (header.sh_flags & SHF_TLS && !in_file))
            continue;
        const char *name = elf_strptr(kernel->elf, names, header.sh_name);
        if (!name)
            return fail(error, "the name of section %zu lies outside the table of names", elf_ndxscn(next));
        const image_section section = {.name = name,
                                       .address = header.sh_addr,
                                       .size = header.sh_size,
                                       .executable = header.sh_flags & SHF_EXECINSTR,
                                       .constant = !(header.sh_flags & SHF_WRITE)};
        if (section.executable && !in_file && section.size)
            return fail(error, "%s has no bytes: this is a file of debug information, not the kernel", name);
        if (!add_section(kernel, section, in_file ? &header.sh_offset : NULL, error))
            return false;
    }
    return true;
}

static bool next_segment(const image *kernel, uint32_t type, int *index, GElf_Phdr *segment)
{
    while (gelf_getphdr(kernel->elf, (*index)++, segment))
        if (segment->p_type == type)
            return true;
    return false;
}

static bool read_segments(image *kernel, GError **error)
{
    GElf_Phdr segment;
    for (int index = 0; next_segment(kernel, PT_LOAD, &index, &segment);) {
        const image_section loaded = {.name = arena_printf(kernel->pool, "segment %d", index - 1),
                                      .address = segment.p_vaddr,
                                      .size = segment.p_filesz,
                                      .executable = segment.p_flags & PF_X,
                                      .constant = !(segment.p_flags & PF_W)};
        const image_section zeroed = {.name = loaded.name,
                                      .address = loaded.address + loaded.size,
                                      .size = MAX(segment.p_memsz, loaded.size) - loaded.size};
        if (!add_section(kernel, loaded, &segment.p_offset, error) ||
            !add_section(kernel, zeroed, NULL, error))
            return false;
    }
    return true;
}

static int compare_sections(const void *left, const void *right)
{
    const image_section *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool order_sections(image *kernel, GError **error)
{
    g_array_sort(kernel->sections, compare_sections);
    size_t count = 0;
    const image_section *sections = image_sections(kernel, &count);
    bool has_code = false;
    for (size_t i = 0; i < count; i++) {
        has_code |= sections[i].executable;
        if (i > 0 && sections[i].address - sections[i - 1].address < sections[i - 1].size)
            return fail(error, "%s and %s overlap in memory", sections[i - 1].name, sections[i].name);
    }
    return has_code || fail(error, "the ELF file holds no code");
}

static uint64_t dynamic_value(const uint8_t *entries, uint64_t size, uint64_t tag)
{
    for (uint64_t at = 0; at + sizeof(Elf64_Dyn) <= size; at += sizeof(Elf64_Dyn))
        if (load_unsigned(entries + at, 8) == tag)
            return load_unsigned(entries + at + 8, 8);
    return 0;
}

/* A position-independent kernel is read at its link address, where each pointer is its relocation's addend.
 */
static bool relocate(image *kernel, GError **error)
{
    GElf_Phdr segment;
    int index = 0;
    if (!next_segment(kernel, PT_DYNAMIC, &index, &segment))
        return true;
    const uint8_t *dynamic = file_span(kernel, segment.p_offset, segment.p_filesz);
    if (!dynamic)
        return fail(error, "the ELF file is cut short: its dynamic segment lies past its end");
    if (dynamic_value(dynamic, segment.p_filesz, DT_NEEDED))
        return fail(error, "a program that needs shared libraries, not a kernel");
    const uint64_t size = dynamic_value(dynamic, segment.p_filesz, DT_RELASZ);
    const uint8_t *table = image_span(kernel, dynamic_value(dynamic, segment.p_filesz, DT_RELA), size);
    if (size && !table)
        return fail(error, "its relocations lie outside the image");
    for (uint64_t at = 0; at + sizeof(Elf64_Rela) <= size; at += sizeof(Elf64_Rela)) {
        Elf64_Rela entry;
        memcpy(&entry, table + at, sizeof entry);
        if (ELF64_R_TYPE(entry.r_info) == R_X86_64_NONE)
            continue;
        uint8_t *place = (uint8_t *)image_span(kernel, entry.r_offset, sizeof entry.r_addend);
        if (!place || ELF64_R_TYPE(entry.r_info) != R_X86_64_RELATIVE)
            return fail(error, "the relocation at %#lx is not a relative one within the image",
                        entry.r_offset);
        memcpy(place, &entry.r_addend, sizeof entry.r_addend);
    }
    static const premise LINK_ADDRESS = {
        "link-address", "the kernel behaves where it is loaded as it does at its link address", "all code",
        "Its relocations only add the load address."};
    image_assume(kernel, &LINK_ADDRESS);
    return true;
}

static void close_elf(void *elf)
{
    elf_end(elf);
}

bool elf_load(image *kernel, GError **error)
{
    size_t size = 0;
    const uint8_t *file = image_elf(kernel, &size);
    elf_version(EV_CURRENT);
    kernel->elf = arena_adopt(kernel->pool, elf_memory((char *)file, size), close_elf);
    GElf_Ehdr header;
    if (!kernel->elf || !gelf_getehdr(kernel->elf, &header))
        return fail(error, "the ELF header is damaged or cut short");
    if (!check_machine(&header, error) || !check_type(&header, error) ||
        !check_tables(kernel, &header, error))
        return false;
    if (header.e_shoff && !read_sections(kernel, error))
        return false;
    kernel->has_section_headers = kernel->sections->len > 0;
    return (kernel->has_section_headers || read_segments(kernel, error)) && order_sections(kernel, error) &&
           relocate(kernel, error);
}

static void mark_executable(image_section *section)
{
    section->executable = section->bytes != NULL;
}

/* Adds the bytes of a segment, from `start` to `end` within it, unless they are only padding. */
static bool add_gap(image *kernel, const GElf_Phdr *segment, uint64_t start, uint64_t end, GError **error)
{
    const uint64_t offset = segment->p_offset + start;
    const uint8_t *bytes = start < end ? file_span(kernel, offset, end - start) : NULL;
    if (start >= end || (bytes && is_blank(bytes, end - start)))
        return true;
    const image_section gap = {.name = "a segment", .address = segment->p_vaddr + start, .size = end - start};
    return add_section(kernel, gap, &offset, error);
}

/* How much of a segment is the file's own headers. */
static uint64_t headers_size(const image *kernel, const GElf_Phdr *segment)
{
    GElf_Ehdr header;
    if (segment->p_offset != 0 || !gelf_getehdr(kernel->elf, &header))
        return 0;
    return sizeof header + (header.e_phoff == sizeof header ? header.e_phnum * sizeof(Elf64_Phdr) : 0);
}

/* A loader maps the bytes that no section claims too. */
static bool add_gaps(image *kernel, const GElf_Phdr *segment, GError **error)
{
    uint64_t covered = headers_size(kernel, segment);
    for (guint i = 0, count = kernel->sections->len; i < count; i++) {
        const image_section each = g_array_index(kernel->sections, image_section, i);
        if (each.address + each.size <= segment->p_vaddr)
            continue;
        const uint64_t start = MAX(each.address, segment->p_vaddr) - segment->p_vaddr;
        if (!add_gap(kernel, segment, covered, MIN(start, segment->p_filesz), error))
            return false;
        covered = MAX(covered, each.address + each.size - segment->p_vaddr);
    }
    return add_gap(kernel, segment, covered, segment->p_filesz, error) && order_sections(kernel, error);
}

bool elf_map_code(image *kernel, GError **error)
{
    GElf_Phdr segment;
    for (int index = 0; next_segment(kernel, PT_LOAD, &index, &segment);) {
        if (!(segment.p_flags & PF_X))
            continue;
        if (segment.p_vaddr + segment.p_filesz < segment.p_vaddr)
            return fail(error, "segment %d runs past the end of the address space", index - 1);
        if (!add_gaps(kernel, &segment, error))
            return false;
        sections_mark(kernel, segment.p_vaddr, segment.p_vaddr + segment.p_filesz, mark_executable);
    }
    return true;
}

bool elf_has_note(const image *kernel, const char *owner)
{
    GElf_Phdr segment;
    for (int index = 0; next_segment(kernel, PT_NOTE, &index, &segment);) {
        Elf_Data *notes =
            elf_getdata_rawchunk(kernel->elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR);
        GElf_Nhdr note;
        size_t name = 0, content = 0;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &content));)
            if (note.n_namesz == strlen(owner) + 1 &&
                !memcmp((char *)notes->d_buf + name, owner, note.n_namesz))
                return true;
    }
    return false;
}
