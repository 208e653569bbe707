/* The result tree as XML. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

/* The caller frees the text. */
char *xml_render(const node *report, GError **error);
/* Reads a saved report, which must be valid against the XSD. Nothing outside the file is fetched. */
node *xml_read(const char *path, GError **error);
