#include "spec/x86/descriptor.h"

term descriptor_limit(term descriptor)
{
    const term units = term_concat(term_extract(descriptor, 48, 4), term_extract(descriptor, 0, 16));
    const term pages = term_concat(units, term_constant(units->store, 12, 0xfff));
    return term_ite(term_bit(descriptor, DESCRIPTOR_GRANULAR), pages, term_resize(units, 32));
}

term descriptor_is_flat(term descriptor)
{
    const term base = term_concat(term_extract(descriptor, 56, 8), term_extract(descriptor, 16, 24));
    return term_and(term_is(base, 0), term_is(descriptor_limit(descriptor), UINT32_MAX));
}

term selector_same_entry(term a, term b)
{
    return term_equal(term_extract(a, 2, 14), term_extract(b, 2, 14));
}
