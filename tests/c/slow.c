// The tests that are too slow for valgrind, or that replace the allocator.
#include "support.h"

#include <pthread.h>
#include <signal.h>

// glibc's allocator, under its other names, so that this program can count what the library takes.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
static __thread long allocations;

void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }

TEST(c_callables_give_the_published_perft_and_the_built_in_levels) {
    PlytreeGame *game;
    PlytreePosition first;
    uint64_t leaves;
    OK(plytree_game_define(plytree_rules_v1(), &game));
    OK(plytree_position_start(game, &first));
    OK(plytree_perft(game, first, 8, PLYTREE_ALL_CORES, &leaves));
    assert_int_equal(leaves, 929899);

    PlytreeGenerateOptions threaded = {sizeof threaded, .threads = PLYTREE_ALL_CORES};
    PlytreeOpenOptions with_rules = {sizeof with_rules, .game = game};
    PlytreeTree *own, *built_in = russian_tree("built-in", 9);
    OK(plytree_generate(game, folder("own"), 9, &threaded));
    OK(plytree_tree_open(folder("own"), &with_rules, &own));
    for (uint32_t depth = 0; depth <= 9; depth++) {
        assert_int_equal(level_of(own, depth).nodes, level_of(built_in, depth).nodes);
        assert_int_equal(level_of(own, depth).edges_in, level_of(built_in, depth).edges_in);
    }
    plytree_tree_free(own);
    plytree_tree_free(built_in);
    plytree_game_free(game);
}

TEST(a_warm_find_allocates_nothing) {
    PlytreeTree *tree = russian_tree("built-in", 9);
    static PlytreePosition positions[2000];
    for (size_t i = 0; i < COUNT(positions); i += 2) {
        PlytreeNode node;
        PlytreeEdge edges[32];
        size_t count;
        OK(plytree_tree_node(tree, i * stats_of(tree).nodes / COUNT(positions), &node));
        OK(plytree_tree_children(tree, node.id, edges, COUNT(edges), &count));
        positions[i] = node.position, positions[i + 1] = edges[0].played.after;
    }
    OK(plytree_tree_refresh(tree));
    for (int is_warm = 0; is_warm <= 1; is_warm++) {
        uint64_t id, misses = 0;
        long before = allocations;
        for (size_t i = 0; i < COUNT(positions); i++) {
            OK(plytree_tree_find(tree, positions[i], &id));
            misses += id == PLYTREE_NO_NODE;
        }
        assert_int_equal(allocations == before, is_warm);
        assert_in_range(misses, 100, 1000);
    }
    plytree_tree_free(tree);
}

// Refreshes and checks the tree until it has ten levels. Returns it, unless an answer was wrong.
static void *follow(void *tree) {
    PlytreeStats stats = {.size = sizeof stats};
    while (stats.levels < 10) {
        if (plytree_tree_refresh(tree) || plytree_tree_stats(tree, &stats)) return NULL;
        for (uint64_t id = 0; id < stats.nodes; id += 1 + stats.nodes / 50) {
            PlytreeNode node;
            uint64_t found;
            if (plytree_tree_node(tree, id, &node) ||
                plytree_tree_find(tree, node.position, &found) || found != id)
                return NULL;
        }
    }
    return tree;
}

TEST(threads_share_and_refresh_a_tree_while_a_job_runs) {
    PlytreeTree *tree = russian_tree("growing", 0);
    pthread_t readers[4];
    for (size_t i = 0; i < COUNT(readers); i++)
        assert_false(pthread_create(&readers[i], NULL, follow, tree));
    OK(plytree_generate(russian, folder("growing"), 9, NULL));
    for (size_t i = 0; i < COUNT(readers); i++) {
        void *result;
        assert_false(pthread_join(readers[i], &result));
        assert_non_null(result);
    }
    plytree_tree_free(tree);
}

TEST(no_signal_is_handled) {
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        int is_cmockas = number == SIGFPE || number == SIGILL || number == SIGSEGV ||
                         number == SIGBUS || number == SIGSYS;
        assert_false(sigaction(number, NULL, &action));
        assert_true(is_cmockas || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

static int run(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_callables_give_the_published_perft_and_the_built_in_levels),
        cmocka_unit_test(a_warm_find_allocates_nothing),
        cmocka_unit_test(threads_share_and_refresh_a_tree_while_a_job_runs),
        cmocka_unit_test(no_signal_is_handled),
    };
    return cmocka_run_group_tests_name("slow", tests, NULL, NULL);
}

int main(void) { return with_fixtures(run); }
