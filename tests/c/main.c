// The unit tests, which run under valgrind.
#include "support.h"

static int run(void) {
    return test_game() + test_position() + test_moves() + test_callables() + test_expansion() +
           test_generate() + test_tree() + test_export() + test_solve() + test_probe() +
           test_maintain() + test_games_file() + test_columns();
}

int main(void) { return with_fixtures(run); }
