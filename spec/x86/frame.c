#include "spec/x86/frame.h"

const field IRET_WORDS[IRET_WORD_COUNT] = {FIELD_RIP, FIELD_CS, FIELD_RFLAGS, FIELD_RSP, FIELD_SS};

static const struct {
    const char *name, *in_linux;
} FIELDS[FIELD_COUNT] = {
    {"rax", "ax"},  {"rcx", "cx"},  {"rdx", "dx"},  {"rbx", "bx"},       {"rsp", "sp"},
    {"rbp", "bp"},  {"rsi", "si"},  {"rdi", "di"},  {"r8", "r8"},        {"r9", "r9"},
    {"r10", "r10"}, {"r11", "r11"}, {"r12", "r12"}, {"r13", "r13"},      {"r14", "r14"},
    {"r15", "r15"}, {"rip", "ip"},  {"cs", "cs"},   {"rflags", "flags"}, {"ss", "ss"},
};

static const char *const FLAGS[] = {
    [FLAG_CF] = "CF", [FLAG_PF] = "PF",   [FLAG_AF] = "AF",   [FLAG_ZF] = "ZF",
    [FLAG_SF] = "SF", [FLAG_TF] = "TF",   [FLAG_IF] = "IF",   [FLAG_DF] = "DF",
    [FLAG_OF] = "OF", [FLAG_NT] = "NT",   [FLAG_RF] = "RF",   [FLAG_VM] = "VM",
    [FLAG_AC] = "AC", [FLAG_VIF] = "VIF", [FLAG_VIP] = "VIP", [FLAG_ID] = "ID",
};

const char *field_name(field which)
{
    return FIELDS[which].name;
}

bool field_parse(const char *name, field *which)
{
    static const char PREFIX[] = "regs->";
    if (g_ascii_strncasecmp(name, PREFIX, sizeof PREFIX - 1) == 0)
        name += sizeof PREFIX - 1;
    for (field each = 0; each < FIELD_COUNT; each++) {
        if (g_ascii_strcasecmp(name, FIELDS[each].name) == 0 ||
            g_ascii_strcasecmp(name, FIELDS[each].in_linux) == 0) {
            *which = each;
            return true;
        }
    }
    return false;
}

frame frame_variables(term_store *store, uint32_t tags)
{
    frame fresh;
    for (field each = 0; each < FIELD_COUNT; each++)
        fresh.word[each] = term_variable(store, 64, field_name(each), tags);
    return fresh;
}

const char *flag_name(unsigned bit)
{
    return bit < G_N_ELEMENTS(FLAGS) ? FLAGS[bit] : NULL;
}

term frame_field(const frame *saved, field which)
{
    const term word = saved->word[which];
    return which == FIELD_CS || which == FIELD_SS ? term_resize(term_extract(word, 0, 16), 64) : word;
}
