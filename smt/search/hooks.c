#include "smt/search/hooks.h"

#include "smt/search/cross_check.h"
#include "smt/search/guess.h"
#include "smt/search/weaken.h"

bool solver_options_prepare(solver_options *options, GError **error)
{
    options->guess = guess;
    options->weaken = weaken;
    options->doubt = cross_check;
    return cross_check_prepare(options, error);
}
