#include "smt/search/hooks.h"

#include "smt/search/cross_check.h"
#include "smt/search/guess.h"

bool solver_options_prepare(solver_options *options, GError **error)
{
    options->guess = guess;
    options->doubt = cross_check;
    return cross_check_prepare(options, error);
}
