// Solved trees, and searches.
#include "support.h"

static int stop(void *user, const PlytreeProgress *progress) {
    (void)user, (void)progress;
    return PLYTREE_STOP;
}

TEST(an_endgame_table_is_solved_probed_and_searched) {
    PlytreeGenerateOptions job = {.size = sizeof job, .pieces = 2};
    PlytreeSolveOptions stopping = {.size = sizeof stopping, .progress = stop};
    PlytreePosition duel = parse(russian, "W:Wa3:Ba7"), drawn = parse(russian, "W:WKa1:BKb8");
    PlytreeTree *tree;
    PlytreeValue value, by_id;
    OK(plytree_generate(russian, folder("table"), PLYTREE_ALL_DEPTHS, &job));
    FAILS(PLYTREE_STOPPED, "cancelled", plytree_solve(russian, folder("table"), &stopping));
    OK(plytree_tree_open(folder("table"), NULL, &tree));
    OK(plytree_tree_probe(tree, drawn, &value));
    assert_int_equal(value.outcome, PLYTREE_UNDECIDED);

    OK(plytree_solve(russian, folder("table"), NULL));
    OK(plytree_tree_refresh(tree));
    OK(plytree_tree_probe(tree, drawn, &value));
    assert_true(value.outcome == PLYTREE_DRAW && value.exact);
    OK(plytree_tree_probe(tree, start, &value));
    assert_int_equal(value.outcome, PLYTREE_UNDECIDED);
    uint64_t id;
    OK(plytree_tree_find(tree, duel, &id));
    OK(plytree_tree_value(tree, id, &by_id));
    OK(plytree_tree_probe(tree, duel, &value));
    assert_memory_equal(&value, &by_id, sizeof value);

    PlytreeSearchOptions shallow = {.size = sizeof shallow, .depth = 1, .tree = tree};
    PlytreeAnswer answer = {.size = sizeof answer};
    OK(plytree_best(russian, duel, &shallow, &answer, NULL, 0));
    assert_memory_equal(&answer.value, &value, sizeof value);
    assert_int_not_equal(value.outcome, PLYTREE_UNDECIDED);

    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_value(tree, UINT64_MAX, &value));
    IS_NULL("tree", plytree_tree_value(NULL, 0, &value));
    IS_NULL("value", plytree_tree_probe(tree, duel, NULL));
    IS_NULL("game", plytree_solve(NULL, folder("table"), NULL));
    FAILS(PLYTREE_BAD_INPUT, "no tree", plytree_solve(russian, folder("absent"), NULL));
    plytree_tree_free(tree);
}

TEST(a_tree_has_many_roots) {
    PlytreePosition roots[] = {start, parse(russian, "W:Wc3:Bc7"), start};
    PlytreeGenerateOptions job = {.size = sizeof job, .roots = roots, .root_count = COUNT(roots)};
    PlytreeTree *tree;
    OK(plytree_generate(russian, folder("roots"), 1, &job));
    OK(plytree_tree_open(folder("roots"), NULL, &tree));
    assert_int_equal(stats_of(tree).nodes, 2 + 7 + 2);
    plytree_tree_free(tree);
    job.pieces = 2;
    FAILS(PLYTREE_BAD_INPUT, "not both", plytree_generate(russian, folder("roots"), 1, &job));
}

TEST(both_searches_report_each_move) {
    PlytreeGame *game;
    OK(plytree_game_open("tictactoe", &game));
    PlytreePosition position = parse(game, "x../ox./o..");
    PlytreeSearchOptions options = {.size = sizeof options, .depth = 9, .unpruned_plies = 1};
    PlytreeAnswer answer = {.size = sizeof answer};
    PlytreeRootMove moves[5];
    OK(plytree_best(game, position, &options, &answer, moves, COUNT(moves)));
    assert_string_equal(move_text(game, &answer.best), "c1");
    assert_int_equal(moves[answer.best.place].score, PLYTREE_WIN_SCORE - 1);
    assert_true(answer.move_count == 5 && moves[4].has_score && answer.value.outcome == PLYTREE_WIN);

    options = (PlytreeSearchOptions){.size = sizeof options, .mcts = 1, .iterations = 200};
    OK(plytree_best(game, position, &options, &answer, moves, COUNT(moves)));
    assert_true(answer.nodes == 200 && moves[answer.best.place].result == 1.0);

    FAILS(PLYTREE_SHORT_BUFFER, "room", plytree_best(game, position, &options, &answer, moves, 4));
    FAILS(PLYTREE_BAD_INPUT, "over", plytree_best(game, answer.best.after, NULL, &answer, NULL, 0));
    IS_NULL("answer", plytree_best(game, position, NULL, NULL, NULL, 0));
    plytree_game_free(game);
}

int test_solve(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endgame_table_is_solved_probed_and_searched),
        cmocka_unit_test(a_tree_has_many_roots),
        cmocka_unit_test(both_searches_report_each_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
