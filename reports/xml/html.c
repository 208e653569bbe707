#include "reports/xml/html.h"

#include "base/data.h"
#include "reports/page_tree.h"
#include "reports/xml/document.h"

#include <libexslt/exslt.h>
#include <libxslt/transform.h>
#include <libxslt/xsltutils.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xsltStylesheet, xsltFreeStylesheet)

char *html_render(const node *report, GError **error)
{
    g_autofree char *path = data_path("reports/html/page.xsl", error);
    if (!path)
        return NULL;
    exsltRegisterAll();
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    g_autoptr(xsltStylesheet) sheet = xsltParseStylesheetFile(BAD_CAST uri);
    g_autoptr(node) tree = page_tree(report);
    g_autoptr(xmlDoc) source = document_of(tree);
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
