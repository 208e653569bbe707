#include "tests/generator/report.h"

#include "tests/generator/command.h"

#include <glib/gstdio.h>
#include <libxml/parser.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

static bool is_named(const xmlNode *node, const char *name)
{
    return g_str_equal(node->name, name);
}

static const char *text_in(const xmlNode *children)
{
    return children && children->content ? (const char *)children->content : "";
}

static const char *attribute(const xmlNode *node, const char *name)
{
    const xmlAttr *found = xmlHasProp(node, (const xmlChar *)name);
    return text_in(found ? found->children : NULL);
}

static void read_obligation(report *said, const xmlNode *node, exit_kind kind)
{
    obligation which;
    if (!obligation_parse(attribute(node, "id"), &which))
        return;
    if (g_str_equal(attribute(node, "verdict"), "proved"))
        said->proved[kind] |= OBLIGATION_BIT(which);
    if (g_str_equal(attribute(node, "verdict"), "refuted"))
        said->refuted[kind] |= OBLIGATION_BIT(which);
}

/* The text is the entry's name, and then those of fields. */
static void read_inferred(report *said, const xmlNode *node, const program *kernel)
{
    g_auto(GStrv) words = g_strsplit(text_in(node->children), " ", -1);
    field_set named = 0;
    unsigned count = 0;
    bool in_order = true;
    for (char **word = words; *word; word++) {
        field which;
        if (!field_parse(*word, &which))
            continue;
        named |= FIELD_BIT(which);
        in_order = in_order && count < kernel->slots && kernel->slot[count++] == which;
    }
    if (g_str_equal(attribute(node, "name"), "clobbers"))
        said->undefined |= named;
    if (g_str_equal(attribute(node, "name"), "frame"))
        said->other_frame |= !in_order || count != kernel->slots;
}

static void read_call(report *said, const xmlNode *node)
{
    const char *name = attribute(node, "name");
    if (g_str_has_prefix(name, "helper") && g_str_equal(attribute(node, "treatment"), "summarised"))
        said->summarised |= UINT64_C(1) << g_ascii_strtoull(name + strlen("helper"), NULL, 10);
}

static void read_element(report *said, xmlNode *node, const program *kernel, exit_kind kind)
{
    if (is_named(node, "exit"))
        kind = g_str_equal(attribute(node, "instruction"), "iretq") ? BY_IRET : BY_SYSRET;
    else if (is_named(node, "obligation") && kind != EXIT_KINDS)
        read_obligation(said, node, kind);
    else if (is_named(node, "inferred"))
        read_inferred(said, node, kernel);
    else if (is_named(node, "call"))
        read_call(said, node);
    for (xmlNode *child = xmlFirstElementChild(node); child; child = xmlNextElementSibling(child))
        read_element(said, child, kernel, kind);
}

static int run_check(const test_setup *setup)
{
    const char *const argv[] = {
        setup->exitproof,   "check", "kernel.elf", "--profile=kernel.profile", "--jobs=1",
        "--xml=report.xml", NULL};
    return command_run(setup->folder, setup->seconds, argv);
}

report report_of(const test_setup *setup, const program *kernel)
{
    g_autofree char *path = g_build_filename(setup->folder, "report.xml", NULL);
    (void)g_remove(path);
    report said = {.status = run_check(setup)};
    if (said.status == STATUS_PROVED || said.status == STATUS_REFUTED || said.status == STATUS_UNKNOWN) {
        g_autoptr(xmlDoc) document = xmlReadFile(path, NULL, XML_PARSE_NONET);
        if (!document)
            die("cannot read %s", path);
        read_element(&said, xmlDocGetRootElement(document), kernel, EXIT_KINDS);
    }
    /* A report that claims nothing of the registers need not name the lost ones. */
    const obligation_set claims =
        OBLIGATION_BIT(OBLIGATION_EQUIVALENCE) | OBLIGATION_BIT(OBLIGATION_ROUND_TRIP);
    if (kernel->states_frame || !((said.proved[BY_SYSRET] | said.proved[BY_IRET]) & claims))
        said.undefined |= SCRATCH_REGISTERS & ~kernel->saved;
    return said;
}
