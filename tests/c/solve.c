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

TEST(a_folded_table_is_probed_in_any_orientation) {
    PlytreeGame *chess;
    PlytreeTree *tree;
    PlytreeGenerateOptions job = {.size = sizeof job, .material = "KvK", .symmetry = 1};
    PlytreeValue value;
    PlytreeLevelValues level;
    size_t count;
    uint64_t longest;
    OK(plytree_game_open("chess", &chess));
    OK(plytree_generate(chess, folder("kings"), PLYTREE_ALL_DEPTHS, &job));
    OK(plytree_tree_open(folder("kings"), NULL, &tree));
    FAILS(PLYTREE_BAD_INPUT, "not solved", plytree_tree_values(tree, 1, &level, 1, &count, NULL));
    OK(plytree_solve(chess, folder("kings"), NULL));
    OK(plytree_tree_refresh(tree));
    assert_true(stats_of(tree).symmetry);
    OK(plytree_tree_probe(tree, parse(chess, "7K/8/8/8/8/8/1k6/8 b"), &value));
    assert_int_equal(value.outcome, PLYTREE_DRAW);
    OK(plytree_tree_values(tree, 1, &level, 1, &count, &longest));
    // Two kings stand in 3612 ways, which make 462 classes.
    assert_true(count == 1 && level.draws == 462 && level.images == 2 * 3612);
    assert_true(longest == PLYTREE_NO_NODE);
    IS_NULL("tree", plytree_tree_values(NULL, 1, &level, 1, &count, NULL));
    job.material = "KR";
    FAILS(PLYTREE_BAD_INPUT, "bad material", plytree_generate(chess, folder("other"), 0, &job));
    plytree_tree_free(tree);
    plytree_game_free(chess);
}

// The sides fill the squares of a strip in turn.
static int fill(void *user, const PlytreeBoard *board, PlytreeSink *sink) {
    (void)user;
    for (int square = 0; square < board->columns; square++) {
        PlytreeBoard next = *board;
        next.squares[square] = (int8_t)board->to_move, next.to_move = -board->to_move;
        if (!board->squares[square]) sink->add_turn(sink, (uint32_t)square, &next);
    }
    return 0;
}

static int reverse(void *user, const PlytreeBoard *board, PlytreeImageSink *sink) {
    (void)user;
    PlytreeBoard image = *board;
    for (int square = 0; square < board->columns; square++)
        image.squares[square] = board->squares[board->columns - 1 - square];
    sink->add_image(sink, &image);
    return 0;
}

TEST(rules_in_c_declare_their_symmetry) {
    PlytreeRules rules = {.size = sizeof rules, .name = "strip", .turns = fill, .images = reverse};
    rules.start = (PlytreeBoard){.columns = 3, .rows = 1, .to_move = PLYTREE_WHITE};
    PlytreeGenerateOptions job = {.size = sizeof job, .symmetry = 1};
    PlytreeGame *game;
    PlytreeTree *tree;
    OK(plytree_game_define(&rules, &game));
    OK(plytree_generate(game, folder("strip"), PLYTREE_ALL_DEPTHS, &job));
    PlytreeOpenOptions options = {.size = sizeof options, .game = game};
    OK(plytree_tree_open(folder("strip"), &options, &tree));
    assert_int_equal(stats_of(tree).nodes, 1 + 2 + 3 + 2);
    plytree_tree_free(tree);
    plytree_game_free(game);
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
        cmocka_unit_test(a_folded_table_is_probed_in_any_orientation),
        cmocka_unit_test(rules_in_c_declare_their_symmetry),
        cmocka_unit_test(both_searches_report_each_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
