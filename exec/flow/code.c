#include "exec/flow/code.h"

#include "exec/flow/order.h"
#include "image/patch/thunk_set.h"
#include "image/symbols/symbol.h"

#include <string.h>

enum { VERTEX_LIMIT = 20000, SPECULATION_TRAP_SIZE = 32 };

struct code {
    const image *kernel;
    arena *pool;
    GHashTable *graphs[2];   /* of entries and of functions, by start */
    GHashTable *exceeded[2]; /* likewise: a number of vertices that the graph has more than */
    GHashTable *learned;     /* the targets of each indirect jump */
    const alteration *change;
    bool beside, shows_thunks;
    char *spare; /* where the next instruction is decoded */
    size_t spare_size;
};

typedef struct {
    code *text;
    bool is_function;
    uint64_t start;
    uint64_t body, body_size; /* where no other function starts */
    vertex **known;           /* an open hash table, of a size that is a power of two */
    size_t room;
    LIST(vertex *) vertices;
} builder;

code *code_new(const image *kernel)
{
    arena *pool = arena_new();
    code *text = ARENA_NEW(pool, code, 1);
    *text = (code){.kernel = kernel,
                   .pool = pool,
                   .graphs = {arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL)},
                   .exceeded = {arena_table(pool, NULL, NULL), arena_table(pool, NULL, NULL)},
                   .learned = arena_table(pool, NULL, NULL)};
    return text;
}

void code_free(code *text)
{
    if (text)
        arena_free(text->pool);
}

const image *code_image(const code *text)
{
    return text->kernel;
}

void code_alter(code *text, const alteration *change, bool beside)
{
    text->change = change;
    text->beside = beside;
}

void code_show_thunks(code *text)
{
    text->shows_thunks = true;
}

static const patch_site *site_at(const code *text, uint64_t address)
{
    return (text->shows_thunks ? patch_site_in_thunk : patch_site_at)(text->kernel, address);
}

static bool is_same_vertex(const vertex *a, const vertex *b)
{
    return a->address == b->address && a->variant == b->variant && a->is_tail_call == b->is_tail_call &&
           a->side == b->side;
}

/* Where it is, or would go. A GHashTable is much slower here. */
static vertex **slot_of(const builder *build, const vertex *key)
{
    for (size_t i = key->address * 0x9e3779b97f4a7c15 >> 32;; i++) {
        vertex **slot = &build->known[i & (build->room - 1)];
        if (!*slot || is_same_vertex(*slot, key))
            return slot;
    }
}

static void make_room(builder *build)
{
    enum { FIRST_ROOM = 256 };
    build->room = MAX(4 * build->room, FIRST_ROOM);
    g_free(build->known);
    build->known = g_new0(vertex *, build->room);
    EACH(each, build->vertices)
        *slot_of(build, *each) = *each;
}

static vertex *vertex_like(builder *build, const vertex *key)
{
    if (build->vertices.count >= build->room / 3)
        make_room(build);
    vertex **slot = slot_of(build, key);
    if (!*slot) {
        *slot = ARENA_NEW(build->text->pool, vertex, 1);
        **slot = *key;
        (*slot)->position = build->vertices.count;
        list_add(build->text->pool, &build->vertices, *slot);
    }
    return *slot;
}

/* Control stays in a variant until it leaves the site. */
static vertex *vertex_at(builder *build, const vertex *from, uint64_t address)
{
    if (from && from->variant && address - from->site->address < from->site->length)
        return vertex_like(build,
                           &(vertex){.address = address, .site = from->site, .variant = from->variant});
    const patch_site *site = site_at(build->text, address);
    return vertex_like(build, &(vertex){.address = address, .site = site});
}

/* A symbol with no size is only a label, to which a jump is a tail call. */
static void find_body(builder *build)
{
    const image_symbol *own = image_symbol_before(build->text->kernel, build->start);
    const uint64_t extent = own ? symbol_extent(build->text->kernel, own) : 0;
    build->body = extent ? own->address + !own->size : 0;
    build->body_size = extent ? extent - !own->size : 0;
}

static bool starts_another_function(const builder *build, uint64_t address)
{
    if (!build->is_function || address == build->start)
        return false;
    if (address - build->body < build->body_size)
        return false;
    const image_symbol *symbol = image_symbol_before(build->text->kernel, address);
    return symbol && symbol->address == address && !strstr(symbol->name, ".cold");
}

static vertex *jump_target(builder *build, const vertex *from, uint64_t address)
{
    if (starts_another_function(build, address))
        return vertex_like(build, &(vertex){.address = address, .is_tail_call = true});
    return vertex_at(build, from, address);
}

/* Unused operands would be half of its size, so each instruction is laid over those of the last. */
static const instruction *decode_packed(code *text, const uint8_t *bytes, size_t available, uint64_t address)
{
    enum { BATCH = 16 };
    if (text->spare_size < sizeof(instruction)) {
        text->spare = arena_adopt(text->pool, g_new(instruction, BATCH), g_free);
        text->spare_size = BATCH * sizeof(instruction);
    }
    instruction *decoded = (void *)text->spare;
    if (!bytes || !instruction_recall(decoded, bytes, available, address))
        return NULL;
    text->spare += instruction_size(decoded);
    text->spare_size -= instruction_size(decoded);
    return decoded;
}

static const char *decode(builder *build, vertex *at)
{
    const image_section *section = image_section_at(build->text->kernel, at->address);
    if (!at->variant && (!section || !section->executable))
        return "control leaves the image's code";
    size_t available = 0;
    const uint8_t *bytes = image_bytes(build->text->kernel, at->address, &available);
    if (at->variant) {
        bytes = at->variant->bytes + (at->address - at->site->address);
        available = at->site->address + at->site->length - at->address;
    }
    const instruction *decoded = decode_packed(build->text, bytes, available, at->address);
    if (!decoded)
        return "the bytes here are no instruction";
    const bool may_hold_site =
        !at->site && (build->text->shows_thunks ||
                      patch_site_starts_in(build->text->kernel, at->address, decoded->length));
    for (uint64_t inside = at->address + 1; may_hold_site && inside < instruction_end(decoded); inside++) {
        if (site_at(build->text, inside))
            return "a patch site begins inside this instruction";
    }
    at->decoded = decoded;
    return NULL;
}

static bool is_local(const vertex *at, uint64_t target)
{
    return at->variant && target - at->site->address <= at->site->length;
}

static bool is_stack_slot(const instruction_operand *operand, int64_t offset)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RSP &&
           operand->mem.index == ZYDIS_REGISTER_NONE && operand->mem.displacement == offset;
}

static bool decode_at(const builder *build, uint64_t address, instruction *decoded)
{
    size_t available = 0;
    const uint8_t *bytes = image_bytes(build->text->kernel, address, &available);
    return bytes && instruction_decode(decoded, bytes, available, address);
}

static bool is_speculation_trap(const builder *build, uint64_t address, uint64_t end)
{
    instruction each;
    for (uint64_t at = address; at < end && decode_at(build, at, &each); at = instruction_end(&each)) {
        if (each.flow == FLOW_TRAP ||
            (each.flow == FLOW_JUMP && each.is_direct && each.target - address <= at - address))
            return true;
        if (each.mnemonic != ZYDIS_MNEMONIC_PAUSE && each.mnemonic != ZYDIS_MNEMONIC_LFENCE)
            break;
    }
    return false;
}

/* Thunks, and code that fills the return stack, call over a trap for speculation and then replace or drop the
 * return address. A summary of that call would return into the trap, and the path would be lost. */
static void recognise_thunk(const builder *build, vertex *at)
{
    const uint64_t target = at->decoded->target;
    instruction first;
    if (target - instruction_end(at->decoded) > SPECULATION_TRAP_SIZE || !decode_at(build, target, &first))
        return;
    const ZydisMnemonic name = first.mnemonic;
    const instruction_operand *to = &first.operands[0], *from = &first.operands[1];
    const bool drops =
        to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->reg == ZYDIS_REGISTER_RSP &&
        ((name == ZYDIS_MNEMONIC_LEA && is_stack_slot(from, 8)) ||
         (name == ZYDIS_MNEMONIC_ADD && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && from->immediate == 8));
    at->is_retpoline = name == ZYDIS_MNEMONIC_MOV && is_stack_slot(to, 0);
    const bool reads_rip = name == ZYDIS_MNEMONIC_POP && target == instruction_end(at->decoded);
    at->is_local_call = at->is_retpoline || drops || reads_rip ||
                        is_speculation_trap(build, instruction_end(at->decoded), target);
}

/* It follows a PUSH of its own end. The executor sees whether control does go on there. */
static bool may_return_to_self(const builder *build, const instruction *decoded)
{
    enum { PUSH_SIZE = 5 };
    instruction push;
    return decoded->flow == FLOW_EXIT && decoded->exit == EXIT_IRETQ &&
           decode_at(build, decoded->address - PUSH_SIZE, &push) && push.mnemonic == ZYDIS_MNEMONIC_PUSH &&
           push.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           push.operands[0].immediate == instruction_end(decoded);
}

static void link_instruction(builder *build, vertex *at)
{
    const instruction *decoded = at->decoded;
    const GArray *learned = decoded->flow == FLOW_JUMP && !decoded->is_direct
                                ? g_hash_table_lookup(build->text->learned, GSIZE_TO_POINTER(at->address))
                                : NULL;
    at->successors = ARENA_NEW(build->text->pool, vertex *, learned ? learned->len : 2);
    const bool is_direct_call = decoded->flow == FLOW_CALL && decoded->is_direct;
    at->is_local_call = is_direct_call && (build->text->shows_thunks || is_local(at, decoded->target));
    if (is_direct_call && !at->variant && !at->is_local_call)
        recognise_thunk(build, at);
    if (at->is_local_call) {
        at->successors[at->successor_count++] = vertex_at(build, at, decoded->target);
        return;
    }
    if (decoded->flow == FLOW_NEXT || decoded->flow == FLOW_BRANCH || decoded->flow == FLOW_CALL ||
        may_return_to_self(build, decoded) ||
        (decoded->flow == FLOW_TRAP && patch_trap_resumes(build->text->kernel, at->address)))
        at->successors[at->successor_count++] = vertex_at(build, at, instruction_end(decoded));
    if (decoded->is_direct && decoded->flow != FLOW_CALL)
        at->successors[at->successor_count++] = jump_target(build, at, decoded->target);
    for (guint i = 0; learned && i < learned->len; i++)
        at->successors[at->successor_count++] = jump_target(build, at, g_array_index(learned, uint64_t, i));
}

static void link_fork(builder *build, vertex *at)
{
    const patch_site *site = at->site;
    at->unsupported =
        at->address == site->address ? site->unsupported : "control enters a patch site in its middle";
    if (at->unsupported)
        return;
    at->successors = ARENA_NEW(build->text->pool, vertex *, site->variant_count);
    for (unsigned i = 0; i < site->variant_count; i++) {
        const vertex key = {.address = at->address, .site = site, .variant = &site->variants[i]};
        at->successors[at->successor_count++] = vertex_like(build, &key);
    }
}

static void link_sides(builder *build, vertex *at)
{
    at->decoded = NULL;
    at->parts = true;
    at->successors = ARENA_NEW(build->text->pool, vertex *, 2);
    for (side each = SIDE_ORIGINAL; each <= SIDE_MUTANT; each++) {
        const vertex key = {.address = at->address, .site = at->site, .variant = at->variant, .side = each};
        at->successors[at->successor_count++] = vertex_like(build, &key);
    }
}

static void link_decoded(builder *build, vertex *at)
{
    const alteration *change = build->text->change;
    const bool is_altered =
        change && at->side != SIDE_ORIGINAL && instruction_equal(at->decoded, &change->original);
    if (is_altered && build->text->beside && at->side == SIDE_BOTH) {
        link_sides(build, at);
        return;
    }
    if (is_altered)
        at->decoded = &change->altered;
    link_instruction(build, at);
}

static void expand(builder *build, vertex *at)
{
    g_assert(at->site || !at->variant);
    if (at->is_tail_call)
        return;
    if (at->position >= VERTEX_LIMIT)
        at->unsupported = "the code from here on is too large to explore";
    else if (at->site && !at->variant)
        link_fork(build, at);
    else if (!(at->unsupported = decode(build, at)))
        link_decoded(build, at);
}

const cfg *code_small_cfg(code *text, uint64_t start, bool is_function, unsigned most)
{
    void *key = GSIZE_TO_POINTER(start);
    cfg *built = g_hash_table_lookup(text->graphs[is_function], key);
    if (built)
        return built->count <= most ? built : NULL;
    if (GPOINTER_TO_UINT(g_hash_table_lookup(text->exceeded[is_function], key)) >= most)
        return NULL;

    builder build = {text, is_function, .start = start};
    find_body(&build);
    vertex *first = vertex_at(&build, NULL, start);
    for (guint i = 0; i < build.vertices.count && build.vertices.count <= most; i++)
        expand(&build, build.vertices.at[i]);
    g_free(build.known);
    if (build.vertices.count > most) {
        g_hash_table_insert(text->exceeded[is_function], key, GUINT_TO_POINTER(most));
        return NULL;
    }
    built = ARENA_NEW(text->pool, cfg, 1);
    *built = order_vertices(text->pool, first, build.vertices.count);
    g_hash_table_insert(text->graphs[is_function], key, built);
    return built;
}

const cfg *code_cfg(code *text, uint64_t start, bool is_function)
{
    return code_small_cfg(text, start, is_function, G_MAXUINT);
}

bool code_learn_jump(code *text, uint64_t from, uint64_t target)
{
    GArray *targets = g_hash_table_lookup(text->learned, GSIZE_TO_POINTER(from));
    if (!targets) {
        targets = arena_array(text->pool, sizeof(uint64_t));
        g_hash_table_insert(text->learned, GSIZE_TO_POINTER(from), targets);
    }
    for (guint i = 0; i < targets->len; i++) {
        if (g_array_index(targets, uint64_t, i) == target)
            return false;
    }
    g_array_append_val(targets, target);
    g_hash_table_remove_all(text->graphs[0]);
    g_hash_table_remove_all(text->graphs[1]);
    return true;
}
