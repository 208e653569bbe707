#include "image/symbols/dwarf.h"

#include "image/symbols/symbol.h"

#include <dwarf.h>

static bool find_structure(Dwarf *dwarf, const char *name, Dwarf_Die *found)
{
    Dwarf_Die unit;
    for (Dwarf_CU *next = NULL; dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit, NULL) == 0;)
        for (int status = dwarf_child(&unit, found); status == 0; status = dwarf_siblingof(found, found))
            if (dwarf_tag(found) == DW_TAG_structure_type && !dwarf_hasattr(found, DW_AT_declaration) &&
                g_strcmp0(dwarf_diename(found), name) == 0)
                return true;
    return false;
}

static bool member_offset(Dwarf_Die *member, Dwarf_Word *offset)
{
    Dwarf_Attribute attribute;
    *offset = 0;
    if (dwarf_attr(member, DW_AT_data_member_location, &attribute))
        return dwarf_formudata(&attribute, offset) == 0;
    if (dwarf_attr(member, DW_AT_data_bit_offset, &attribute) && dwarf_formudata(&attribute, offset) != 0)
        return false;
    *offset /= 8; /* a union's members have neither attribute */
    return true;
}

/* Adds the member's offset and moves `type` on to its type. */
static bool enter_member(Dwarf_Die *type, const char *name, uint64_t *offset, unsigned depth)
{
    Dwarf_Die member;
    if (depth > NESTING_LIMIT)
        return false;
    for (int status = dwarf_child(type, &member); status == 0; status = dwarf_siblingof(&member, &member)) {
        Dwarf_Attribute attribute;
        Dwarf_Die inner;
        Dwarf_Word own_offset = 0;
        if (dwarf_tag(&member) != DW_TAG_member || !member_offset(&member, &own_offset) ||
            !dwarf_formref_die(dwarf_attr(&member, DW_AT_type, &attribute), &inner) ||
            dwarf_peel_type(&inner, &inner) != 0)
            continue;
        const char *own_name = dwarf_diename(&member);
        if (own_name ? g_str_equal(own_name, name) : enter_member(&inner, name, offset, depth + 1)) {
            *offset += own_offset;
            *type = inner;
            return true;
        }
    }
    return false;
}

bool dwarf_path_offset(Dwarf *dwarf, char *const *path, uint64_t *offset)
{
    Dwarf_Die type;
    bool found = find_structure(dwarf, path[0], &type);
    *offset = 0;
    while (found && *++path)
        found = enter_member(&type, *path, offset, 0);
    return found;
}
