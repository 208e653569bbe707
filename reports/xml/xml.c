#include "reports/xml/xml.h"

#include "reports/xml/document.h"

static xmlNode *element_of(const node *source)
{
    xmlNode *element = xmlNewNode(NULL, BAD_CAST source->name);
    for (guint i = 0; i < source->attributes->len; i++) {
        const attribute *pair = &g_array_index(source->attributes, attribute, i);
        xmlNewProp(element, BAD_CAST pair->name, BAD_CAST pair->value);
    }
    if (source->text && *source->text)
        xmlAddChild(element, xmlNewText(BAD_CAST source->text));
    for (const node *child = source->first; child; child = child->next)
        xmlAddChild(element, element_of(child));
    return element;
}

xmlDoc *document_of(const node *root)
{
    xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
    xmlDocSetRootElement(document, element_of(root));
    return document;
}

char *document_text(xmlDoc *document, GError **error)
{
    xmlChar *bytes = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(document, &bytes, &size, "UTF-8", 1);
    char *content = g_strdup((const char *)bytes);
    xmlFree(bytes);
    if (!content)
        fail(error, "the report could not be turned into XML");
    return content;
}

char *xml_render(const node *report, GError **error)
{
    g_autoptr(xmlDoc) document = document_of(report);
    return document_text(document, error);
}
