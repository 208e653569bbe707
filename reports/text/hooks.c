#include "reports/text/text.h"

static void print_functions(page *out, const node *hooks)
{
    GPtrArray *rows = text_rows(out);
    NODE_EACH(function, hooks, "function") {
        const char *policy = node_get(function, "policy");
        text_row(out, rows, text_get(function, "name"), text_verdict(out, function),
                 arena_printf(out->pool, "%s of %s goals", text_get(function, "proved"),
                              text_get(function, "goals")),
                 policy ? arena_printf(out->pool, "policy %s", policy) : "", NULL);
    }
    text_table(out, 2, rows);
    NODE_EACH(function, hooks, "function")
        if (node_child(function, "note"))
            text_field(out, 2, "note", "%s", text_of(node_child(function, "note")));
}

static void print_config(page *out, const node *hooks)
{
    if (node_get(hooks, "config"))
        text_field(out, 2, "config", "%s", node_get(hooks, "config"));
    if (node_get(hooks, "config-ignored"))
        text_field(out, 2, "config", "none; %s", node_get(hooks, "config-ignored"));
    NODE_EACH(absent, hooks, "not-compiled")
        text_field(out, 2, "not compiled", "%s, which needs %s", text_get(absent, "name"),
                   text_get(absent, "needs"));
}

static void print_details(page *out, const node *function)
{
    if (node_verdict(function) == VERDICT_PROVED && !(out->verbose && node_child(function, "claim")))
        return;
    text_gap(out);
    text_line(out, 0, "%s: %s", text_bold(out, text_get(function, "name")), text_verdict(out, function));
    NODE_EACH(goal, function, "unproved")
        text_line(out, 2, "%s:%s: not proved: %s", text_get(goal, "file"), text_get(goal, "line"),
                  text_of(goal));
    text_reasons(out, 2, function);
    if (!out->verbose)
        return;
    NODE_EACH(claim, function, "claim")
        text_field(out, 2, "claim", "%s", text_of(claim));
}

static void print_advice(page *out, const node *hooks)
{
    if (node_verdict(hooks) == VERDICT_PROVED)
        return;
    text_gap(out);
    text_line(out, 0,
              "Unproved does not mean wrong, and Frama-C gives no counterexample. To look for one, build the "
              "kernel and run `exitproof check` on its image.");
}

void text_hooks(page *out, const node *hooks)
{
    const char *folder = node_get(hooks, "folder");
    const char *whose = node_has(hooks, "subject", "linux") ? "Linux's exit hooks" : "exitproof's exit hooks";
    text_line(out, 0, "%s: %s",
              text_bold(out, folder ? arena_printf(out->pool, "%s in %s", whose, folder) : whose),
              text_verdict(out, hooks));
    print_functions(out, hooks);
    print_config(out, hooks);
    text_assumptions(out, 2, hooks);
    NODE_EACH(function, hooks, "function")
        print_details(out, function);
    print_advice(out, hooks);
}
