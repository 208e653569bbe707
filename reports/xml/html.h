/* The result as one self-contained web page, by the style sheets in reports/html/. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

char *html_render(const node *report, GError **error);
