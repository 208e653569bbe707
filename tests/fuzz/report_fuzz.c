/* Any report that the reader accepts must go through every view. */
#include "reports/sarif.h"
#include "reports/text/render.h"
#include "reports/xml/html.h"
#include "reports/xml/junit.h"
#include "reports/xml/xml.h"
#include "tests/fuzz/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_auto(input_file) file = input_file_of(data, size);
    g_autoptr(node) report = xml_read(file.path, NULL);
    if (!report)
        return 0;
    g_free(text_render(report, true, false));
    g_free(text_render(report, false, true));
    char *(*const renderers[])(const node *, GError **) = {xml_render, html_render, junit_render,
                                                           sarif_render};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        g_autofree char *content = renderers[i](report, NULL);
        if (!content)
            abort();
    }
    return 0;
}
