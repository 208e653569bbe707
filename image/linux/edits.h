/* What each of Linux's patch tables, other than the alternatives, does to a site. */
#pragma once

#include "image/patch/edit.h"

extern const edit_kind EDIT_PARAVIRT, EDIT_RETPOLINE, EDIT_RETURN, EDIT_TRAMPOLINE, EDIT_NOP, EDIT_JUMP_LABEL,
    EDIT_STATIC_CALL, EDIT_RUNTIME_POINTER, EDIT_RUNTIME_VALUE, EDIT_XEN_JUMP;
