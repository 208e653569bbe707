/* An element that a link can lead to gets an `anchor`, and one whose mark is a link gets a `link`. Neither
 * holds text from the report. */
#include "reports/page_tree.h"

#include "reports/text/caveats.h"
#include "reports/text/identity.h"
#include "spec/text/story.h"
#include "spec/x86/obligation.h"

typedef struct {
    arena *pool;
    GHashTable *taken;  /* the anchors so far */
    GPtrArray *current; /* the parts that the headline speaks of */
} linker;

static const char NO_HANDLER[] =
    "the entry only resumes a frame, or neither calls a handler nor returns to the kernel";
static const char *const NOT_APPLICABLE[OBLIGATION_COUNT] = {
    [OBLIGATION_FAST_PATH] = "the exit is no fast exit of a system call",
    [OBLIGATION_ROUND_TRIP] = "only 32-bit calls, resumed tasks or entries that edit the frame get there",
    [OBLIGATION_NO_PENDING_WORK] = "no profile says where the work flags are",
    [OBLIGATION_USER_CR3] = "no profile says when page-table isolation is on, or it never is",
    [OBLIGATION_BUFFERS_CLEARED] = "no profile says when the kernel asks for VERW, or it never does",
    [OBLIGATION_ENTRY_STATE] = NO_HANDLER,
    [OBLIGATION_ENTRY_FRAME] = NO_HANDLER,
};

static void add_meanings(node *report)
{
    for (obligation which = 0; which < OBLIGATION_COUNT; which++) {
        node *meaning = node_add_text(report, "meaning", "%s", obligation_claim(which));
        node_set(meaning, "id", obligation_id(which));
        node_set(meaning, "story", obligation_story(which));
        node_set(meaning, "moot",
                 NOT_APPLICABLE[which] ? NOT_APPLICABLE[which] : "no path comes to a place where it is owed");
    }
}

static void set_anchor(linker *all, node *element, const char *prefix, const char *id)
{
    const char *anchor = arena_printf(all->pool, "%s%s", prefix, id);
    for (unsigned count = 2; g_hash_table_contains(all->taken, anchor); count++)
        anchor = arena_printf(all->pool, "%s%s-%u", prefix, id, count);
    g_hash_table_add(all->taken, (void *)anchor);
    node_set(element, "anchor", anchor);
}

static const node *assumption_needed(const node *duty)
{
    const node *owner = duty->parent;
    NODE_EACH(caveat, owner->parent, "assumption") {
        NODE_EACH(need, caveat, "needed-by") {
            const bool is_here = node_get(need, "address")
                                     ? node_has(owner, "address", node_get(need, "address"))
                                     : node_has(owner, "name", node_get(need, "entry")) &&
                                           node_has(owner, "from", node_get(need, "from"));
            if (is_here && node_has(need, "obligation", node_get(duty, "id")))
                return caveat;
        }
    }
    return NULL;
}

static const node *waiver_of(const node *part, const node *element)
{
    return node_get(element, "waiver") ? node_find(part, "waiver", "id", node_get(element, "waiver")) : NULL;
}

static void link_obligation(linker *all, node *duty, const char *prefix)
{
    const verdict value = node_verdict(duty);
    const node *cause = value == VERDICT_WAIVED   ? waiver_of(duty->parent->parent, duty)
                        : value == VERDICT_PROVED ? assumption_needed(duty)
                                                  : NULL;
    if (value >= VERDICT_UNKNOWN) {
        node_set(duty, "finding", finding_id(all->pool, duty));
        node_set_format(duty, "link", "%s%s", prefix, node_get(duty, "finding"));
    } else if (cause) {
        node_set(duty, "link", node_get(cause, "anchor"));
        node_set_flag(duty, "assumed", value == VERDICT_PROVED);
    } else {
        node_set_format(duty, "link", "%s-%s", value == VERDICT_NOT_APPLICABLE ? "moot" : "means",
                        node_get(duty, "id"));
    }
}

static void link_part(linker *all, node *part, const char *prefix)
{
    for (const caveat_kind *kind = CAVEAT_KINDS; kind->element; kind++) {
        NODE_EACH(caveat, part, kind->element) {
            set_anchor(all, caveat, prefix, finding_id(all->pool, caveat));
            node_set_flag(caveat, "yours", caveat_is_yours(caveat));
        }
    }
    for (node *owner = part->first; owner; owner = owner->next) {
        if (waiver_of(part, owner))
            node_set(owner, "link", node_get(waiver_of(part, owner), "anchor"));
        NODE_EACH(duty, owner, "obligation")
            link_obligation(all, duty, prefix);
    }
}

/* In the review's own grid, a mark of the new build leads to what the review says of it. */
static void link_story(linker *all, node *story, const GPtrArray *duties)
{
    const bool is_worse = node_has(story, "effect", "worse");
    for (guint i = 0; i < duties->len; i++) {
        node *duty = duties->pdata[i];
        if ((node_verdict(duty) < VERDICT_UNKNOWN && !is_worse) ||
            !node_has(story, "new", node_get(duty, "verdict")) || !finding_is_told_by(story, duty))
            continue;
        if (!node_get(story, "anchor")) {
            node_set(story, "finding", finding_id(all->pool, duty));
            set_anchor(all, story, "", node_get(story, "finding"));
        }
        if (node_verdict(duty) != VERDICT_WAIVED && (is_worse || !node_get(duty, "review-link")))
            node_set(duty, "review-link", node_get(story, "anchor"));
    }
}

static void link_review(linker *all, node *review, const char *prefix)
{
    NODE_EACH(build, review, "build") {
        node *checked = node_child(build, "image");
        link_part(all, checked, arena_printf(all->pool, "%s%s-", prefix, node_get(build, "side")));
        if (!node_has(build, "side", "new"))
            continue;
        g_ptr_array_add(all->current, checked);
        g_autoptr(GPtrArray) duties = node_collect(checked, "obligation");
        for (node *story = review->first; story; story = story->next)
            link_story(all, story, duties);
    }
    for (node *row = review->first; row; row = row->next) {
        if (node_has(row, "effect", "worse") && !node_get(row, "anchor"))
            set_anchor(all, row, prefix, finding_id(all->pool, row));
    }
}

node *page_tree(const node *report)
{
    g_autoptr(arena) pool = arena_new();
    linker all = {pool, arena_table(pool, g_str_hash, g_str_equal), arena_pointers(pool)};
    node *copy = node_copy(report);
    unsigned number = 0;
    for (node *part = copy->first; part; part = part->next) {
        const char *prefix = number++ ? arena_printf(pool, "part%u-", number) : "";
        g_ptr_array_add(all.current, part);
        if (g_str_equal(part->name, "review"))
            link_review(&all, part, prefix);
        else
            link_part(&all, part, prefix);
    }
    node_set(copy, "yours", text_yours(&(page){.pool = pool}, all.current));
    add_meanings(copy);
    return copy;
}
