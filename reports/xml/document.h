/* What the files of this folder share of libxml2. */
#pragma once

#include "base/error.h"
#include "result/tree/node.h"

#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

xmlDoc *document_of(const node *root);
char *document_text(xmlDoc *document, GError **error);
