#include "reports/xml/html.h"

#include "base/data.h"
#include "reports/xml/document.h"
#include "spec/x86/obligation.h"

#include <libexslt/exslt.h>
#include <libxslt/transform.h>
#include <libxslt/xsltutils.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xsltStylesheet, xsltFreeStylesheet)

/* The page says what each obligation means, which the report itself does not. */
static xmlDoc *with_meanings(const node *report)
{
    xmlDoc *document = document_of(report);
    for (obligation which = 0; which < OBLIGATION_COUNT; which++) {
        xmlNode *meaning = xmlNewTextChild(xmlDocGetRootElement(document), NULL, BAD_CAST "meaning",
                                           BAD_CAST obligation_claim(which));
        xmlNewProp(meaning, BAD_CAST "id", BAD_CAST obligation_id(which));
    }
    return document;
}

char *html_render(const node *report, GError **error)
{
    g_autofree char *path = data_path("reports/html/page.xsl", error);
    if (!path)
        return NULL;
    exsltRegisterAll();
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autoptr(xsltStylesheet) sheet = xsltParseStylesheetFile(BAD_CAST uri);
    g_autoptr(xmlDoc) source = with_meanings(report);
    g_autoptr(xmlDoc) result = sheet ? xsltApplyStylesheet(sheet, source, NULL) : NULL;
    xmlChar *bytes = NULL;
    int size = 0;
    if (result)
        xsltSaveResultToString(&bytes, &size, result, sheet);
    char *content = g_strdup((const char *)bytes);
    xmlFree(bytes);
    if (!content)
        fail(error, "%s: the style sheet could not be applied", path);
    return content;
}
