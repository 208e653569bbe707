#include "reports/page_tree.h"

#include "spec/x86/obligation.h"

node *page_tree(const node *report)
{
    node *copy = node_copy(report);
    for (obligation which = 0; which < OBLIGATION_COUNT; which++)
        node_set(node_add_text(copy, "meaning", "%s", obligation_claim(which)), "id", obligation_id(which));
    return copy;
}
