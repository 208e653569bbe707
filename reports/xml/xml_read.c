/* Reading a saved report, which may come from anyone. */
#include "base/data.h"
#include "base/input.h"
#include "reports/xml/document.h"
#include "reports/xml/xml.h"

#include <errno.h>
#include <libxml/parser.h>
#include <libxml/xmlschemas.h>
#include <string.h>
#include <unistd.h>

enum { SIZE_LIMIT = 256 << 20 };

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_problem;
#else
typedef xmlError xml_problem;
#endif

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlSchemaParserCtxt, xmlSchemaFreeParserCtxt)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlSchema, xmlSchemaFree)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlSchemaValidCtxt, xmlSchemaFreeValidCtxt)

typedef struct {
    const char *path;
    int descriptor;
    size_t size;
    GError *problem; /* the first */
} reading;

static void note(reading *source, int line, const char *cause)
{
    g_autofree char *trimmed = g_strchomp(g_strdup(cause));
    if (!source->problem && line > 0)
        fail(&source->problem, "%s:%d: not an exitproof report: %s", source->path, line, trimmed);
    else if (!source->problem)
        fail(&source->problem, "%s: %s", source->path, trimmed);
}

static void on_error(void *source, xml_problem *problem)
{
    if (problem->level >= XML_ERR_ERROR)
        note(source, problem->line, problem->message);
}

static void on_parser_error(void *parser, xml_problem *problem)
{
    on_error(((xmlParserCtxt *)parser)->_private, problem);
}

/* Entities, outside or inside, can only be declared in a DOCTYPE, and a report has none. */
static void on_doctype(void *context, const xmlChar *name G_GNUC_UNUSED, const xmlChar *public G_GNUC_UNUSED,
                       const xmlChar *system G_GNUC_UNUSED)
{
    xmlParserCtxt *parser = context;
    note(parser->_private, parser->input->line, "it has a DOCTYPE");
    xmlStopParser(parser);
}

static int on_read(void *context, char *buffer, int room)
{
    reading *source = context;
    const ssize_t got = read(source->descriptor, buffer, (size_t)room);
    if (got < 0)
        note(source, 0, g_strerror(errno));
    else if ((source->size += (size_t)got) > SIZE_LIMIT)
        note(source, 0, "larger than the limit of 256 MiB");
    return source->problem ? 0 : (int)got;
}

static xmlDoc *parse(reading *source)
{
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = source;
    parser->sax->internalSubset = on_doctype;
    parser->sax->serror = on_parser_error;
    return xmlCtxtReadIO(parser, on_read, NULL, source, NULL, NULL,
                         XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES);
}

static void check_version(reading *source, const xmlNode *root)
{
    xmlChar *version = xmlGetProp(root, BAD_CAST "version");
    if (!xmlStrEqual(root->name, BAD_CAST "exitproof"))
        note(source, root->line, "the root element is not <exitproof>");
    else if (version && !xmlStrEqual(version, BAD_CAST "1"))
        fail(&source->problem, "%s: the report has format version %s; this program reads version 1",
             source->path, (const char *)version);
    xmlFree(version);
}

static void validate(reading *source, xmlDoc *document)
{
    g_autofree char *path = data_path("reports/exitproof.xsd", &source->problem);
    if (!path)
        return;
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autoptr(xmlSchemaParserCtxt) parser = xmlSchemaNewParserCtxt(uri);
    g_autoptr(xmlSchema) schema = xmlSchemaParse(parser);
    if (!schema) {
        fail(&source->problem, "%s: the schema is damaged", path);
        return;
    }
    g_autoptr(xmlSchemaValidCtxt) validator = xmlSchemaNewValidCtxt(schema);
    xmlSchemaSetValidStructuredErrors(validator, on_error, source);
    if (xmlSchemaValidateDoc(validator, document) != 0)
        note(source, 1, "it is not valid against the schema");
}

static node *tree_of(const xmlNode *element)
{
    node *tree = node_new((const char *)element->name);
    for (const xmlAttr *pair = element->properties; pair; pair = pair->next) {
        xmlChar *value = xmlNodeGetContent((const xmlNode *)pair);
        verdict given = VERDICT_UNKNOWN;
        if (!pair->ns && xmlStrEqual(pair->name, BAD_CAST "verdict")) {
            verdict_parse((const char *)value, &given);
            node_set_verdict(tree, given);
        } else if (!pair->ns) {
            node_set(tree, (const char *)pair->name, (const char *)value);
        }
        xmlFree(value);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            node_attach(tree, tree_of(child));
        else if (child->type == XML_TEXT_NODE && !xmlIsBlankNode(child))
            g_string_append(text, (const char *)child->content);
    }
    if (text->len)
        node_set_text(tree, text->str);
    return tree;
}

node *xml_read(const char *path, GError **error)
{
    reading source = {.path = path, .descriptor = input_open(path, SIZE_LIMIT, error)};
    if (source.descriptor < 0) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    g_autoptr(xmlDoc) document = parse(&source);
    close(source.descriptor);
    if (!document)
        note(&source, 1, "it is not XML");
    if (!source.problem)
        check_version(&source, xmlDocGetRootElement(document));
    if (!source.problem)
        validate(&source, document);
    if (!source.problem)
        return tree_of(xmlDocGetRootElement(document));
    g_propagate_error(error, source.problem);
    return NULL;
}
