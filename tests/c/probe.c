// A table as an engine uses it.
#include "support.h"

static PlytreeTree *table;

static int open_table(void **state) {
    (void)state;
    PlytreeGenerateOptions job = {.size = sizeof job, .pieces = 2};
    return plytree_generate(russian, folder("probed"), PLYTREE_ALL_DEPTHS, &job) ||
           plytree_solve(russian, folder("probed"), NULL) ||
           plytree_tree_open(folder("probed"), NULL, &table);
}

static int close_table(void **state) {
    (void)state;
    plytree_tree_free(table);
    return 0;
}

TEST(a_table_says_what_it_holds) {
    PlytreeStats stats = stats_of(table);
    assert_true(stats.solved && stats.pieces == 2 && stats.roots == level_of(table, 0).nodes);
    PlytreeTree *tree = russian_tree("unsolved", 1);
    stats = stats_of(tree);
    assert_true(!stats.solved && stats.pieces == 0 && stats.roots == 1);
    plytree_tree_free(tree);
}

TEST(a_cached_probe_never_reads_the_disk) {
    PlytreePosition drawn = parse(russian, "W:WKa1:BKb8");
    PlytreeValue value;
    int cached;
    OK(plytree_tree_refresh(table));
    OK(plytree_tree_probe_cached(table, start, &value, &cached));
    assert_true(cached && value.outcome == PLYTREE_UNDECIDED);
    OK(plytree_tree_probe_cached(table, drawn, &value, &cached));
    assert_true(!cached && value.outcome == PLYTREE_UNDECIDED);
    OK(plytree_tree_probe(table, drawn, &value));
    OK(plytree_tree_probe_cached(table, drawn, &value, NULL));
    assert_true(value.outcome == PLYTREE_DRAW && value.exact);
    IS_NULL("value", plytree_tree_probe_cached(table, drawn, NULL, &cached));

    int whole;
    OK(plytree_tree_refresh(table));
    OK(plytree_tree_preload(table, &whole));
    OK(plytree_tree_probe_cached(table, drawn, &value, &cached));
    assert_true(whole && cached && value.outcome == PLYTREE_DRAW);
}

TEST(best_moves_and_the_expected_line_win_as_fast_as_can_be) {
    PlytreePosition position = parse(russian, "W:WKa1:Bb8");
    PlytreeSearchOptions options = {.size = sizeof options, .depth = 1, .tree = table};
    PlytreeAnswer answer = {.size = sizeof answer};
    PlytreeMove line[64], best[16];
    PlytreeOutcome outcome;
    size_t plies, count;
    OK(plytree_best_line(russian, position, &options, &answer, line, COUNT(line), &plies));
    assert_true(answer.value.outcome == PLYTREE_WIN && plies == answer.value.distance && plies > 1);
    for (size_t ply = 0; ply < plies; position = line[ply++].after) {
        ASSERT_SAME(line[ply].before, position);
        OK(plytree_tree_best_moves(table, position, best, COUNT(best), &count));
        while (count > 0 && best[count - 1].place != line[ply].place) count--;
        assert_true(count > 0);
    }
    OK(plytree_position_outcome(russian, position, &outcome));
    assert_int_equal(outcome, PLYTREE_LOSS);
    OK(plytree_tree_best_moves(table, start, NULL, 0, &count));
    assert_int_equal(count, 0);

    options = (PlytreeSearchOptions){.size = sizeof options, .depth = 4};
    OK(plytree_best_line(russian, start, &options, &answer, line, 2, &plies));
    assert_true(plies == 2 && line[0].place == answer.best.place);
    IS_NULL("line", plytree_best_line(russian, start, &options, &answer, NULL, 0, &plies));
}

TEST(every_parent_has_a_move_to_its_child) {
    uint64_t id, parents[16];
    size_t count, moves;
    OK(plytree_tree_find(table, parse(russian, "W:WKa1:BKb8"), &id));
    OK(plytree_tree_parents(table, id, 2, parents, COUNT(parents), &count));
    assert_int_equal(count, 7);
    for (size_t i = 0; i < count; i++) {
        PlytreeEdge edges[16];
        OK(plytree_tree_children(table, parents[i], edges, COUNT(edges), &moves));
        while (moves > 0 && edges[moves - 1].id != id) moves--;
        assert_true(moves > 0);
    }
    FAILS(PLYTREE_SHORT_BUFFER, "7", plytree_tree_parents(table, id, 0, parents, 6, &count));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_parents(table, 1 << 20, 0, NULL, 0, &count));
}

int test_probe(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_says_what_it_holds),
        cmocka_unit_test(a_cached_probe_never_reads_the_disk),
        cmocka_unit_test(best_moves_and_the_expected_line_win_as_fast_as_can_be),
        cmocka_unit_test(every_parent_has_a_move_to_its_child),
    };
    return cmocka_run_group_tests_name("probe", tests, open_table, close_table);
}
