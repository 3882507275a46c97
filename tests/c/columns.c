// Columns: writing them in batches and from files, the jobs that derive them, and playing from a book.
#include "support.h"

static const char *write_file(const char *name, const char *text) {
    FILE *file = fopen(folder(name), "w");
    assert_true(file && fputs(text, file) >= 0 && !fclose(file));
    return folder(name);
}

static PlytreeCell cell_of(const PlytreeTree *tree, const char *name, uint64_t id) {
    PlytreeCell cell;
    OK(plytree_tree_cells(tree, name, &id, 1, &cell));
    return cell;
}

TEST(a_batch_is_stored_whole_or_not_at_all) {
    PlytreeTree *tree = russian_tree("batch", 2);
    uint64_t ids[] = {9, PLYTREE_NO_NODE, 3};
    int64_t integers[] = {INT64_MIN, 0, 7};
    double floats[] = {0.25, 0, -1e300};
    uint8_t booleans[] = {1, 0, 0};
    PlytreeColumnValues columns[] = {
        {"Mine", PLYTREE_INTEGER, integers}, {"share", PLYTREE_FLOAT, floats}, {"liked", PLYTREE_BOOLEAN, booleans}};
    PlytreeAnnotated done = {.size = sizeof done};
    OK(plytree_annotate(russian, folder("batch"), ids, 3, columns, 3, NULL, &done));
    assert_true(done.rows == 3 && done.nodes == 2 && done.missing == 1);
    assert_int_equal(stats_of(tree).columns, 0);

    integers[0] = 1;
    columns[1].name = "liked";
    FAILS(PLYTREE_BAD_INPUT, "row 1: liked is 0.25", plytree_annotate(russian, folder("batch"), ids, 3, columns, 2, NULL, NULL));
    IS_NULL("ids", plytree_annotate(russian, folder("batch"), NULL, 3, columns, 1, NULL, NULL));

    OK(plytree_tree_refresh(tree));
    PlytreeCell cells[3];
    OK(plytree_tree_cells(tree, "mine", ids, 3, cells));
    assert_true(cells[0].integer == INT64_MIN && !cells[1].has_value && cells[2].number == 7);
    assert_true(cell_of(tree, "share", 3).number == -1e300 && cell_of(tree, "liked", 9).integer == 1);
    assert_true(cell_of(tree, "liked", 3).has_value && !cell_of(tree, "liked", 4).has_value);
    FAILS(PLYTREE_BAD_INPUT, "no column", plytree_tree_cells(tree, "other", ids, 3, cells));

    char name[8];
    PlytreeColumnType type;
    OK(plytree_annotate_drop(folder("batch"), "mine"));
    OK(plytree_annotate_from(russian, folder("batch"), write_file("a.csv", "id;share\n4;0,5\n"), NULL, NULL));
    OK(plytree_tree_refresh(tree));
    OK(plytree_tree_column(tree, 0, &type, name, sizeof name, NULL));
    assert_true(type == PLYTREE_FLOAT && !strcmp(name, "share") && cell_of(tree, name, 4).number == 0.5);
    FAILS(PLYTREE_OUT_OF_RANGE, "no column 2", plytree_tree_column(tree, 2, NULL, name, sizeof name, NULL));
    plytree_tree_free(tree);
}

TEST(paths_are_counted_as_perft_counts_them) {
    PlytreePosition circle = parse(russian, "W:Wc1:Bb2,d2,b4,d4,h8");
    PlytreeGenerateOptions job = {.size = sizeof job, .roots = &circle, .level_dedup = 1};
    PlytreeCountOptions options = {.size = sizeof options, .capture_routes = 1};
    PlytreeLevelCount levels[3];
    uint64_t moves, routes;
    OK(plytree_generate(russian, folder("paths"), 4, &job));
    OK(plytree_count(russian, folder("paths"), &options, levels, COUNT(levels)));
    OK(plytree_perft(russian, circle, 2, 1, &moves));
    OK(plytree_perft_capture_routes(russian, circle, 2, 1, &routes));
    assert_true(routes == 2 * moves && levels[2].paths.low == routes && levels[2].paths.high == 0);

    PlytreeTree *tree;
    OK(plytree_tree_open(folder("paths"), NULL, &tree));
    assert_int_equal(cell_of(tree, "paths", 1).count.low, 2);
    plytree_tree_free(tree);
}

TEST(games_become_a_book) {
    char *games = strdup(write_file("games.pdn", "1. a3-b4 h6-g5 2-0\n1. a3-b4 b6-a5 0-2\n1. c3-c4 *\n"));
    const char *files[] = {games};
    PlytreeGenerateOptions job = {.size = sizeof job, .within = games, .skip_bad = 1};
    PlytreeAnnotateOptions options = {.size = sizeof options, .skip_bad = 1, .depth = 2};
    PlytreeAnnotated done = {.size = sizeof done};
    OK(plytree_generate(russian, folder("book"), PLYTREE_ALL_DEPTHS, &job));
    OK(plytree_annotate_games(russian, folder("book"), files, 1, &options, &done));
    assert_true(done.games == 2 && done.plies == 4 && done.skipped == 1);
    OK(plytree_annotate_score(russian, folder("book"), "alphabeta", &options, &done));
    assert_int_equal(done.nodes, 2);
    OK(plytree_minimax(russian, folder("book"), NULL, NULL));
    free(games);

    PlytreeTree *book;
    OK(plytree_tree_open(folder("book"), NULL, &book));
    assert_true(stats_of(book).partial && cell_of(book, "first_wins", 1).integer == 1);
    PlytreeSearchOptions search = {.size = sizeof search, .tree = book};
    PlytreeAnswer answer = {.size = sizeof answer};
    OK(plytree_best(russian, start, &search, &answer, NULL, 0));
    assert_true(answer.book && answer.score == cell_of(book, "minimax", 0).integer);
    assert_string_equal(move_text(russian, &answer.best), "a3-b4");
    plytree_tree_free(book);
}

int test_columns(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_is_stored_whole_or_not_at_all),
        cmocka_unit_test(paths_are_counted_as_perft_counts_them),
        cmocka_unit_test(games_become_a_book),
    };
    return cmocka_run_group_tests_name("columns", tests, NULL, NULL);
}
