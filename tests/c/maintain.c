// Verifying, repairing, trimming and estimating trees, and checking rules.
#include "support.h"

#include <glob.h>

static void count_finding(void *user, const char *text) { *(int *)user += text[0] != 0; }

static void remove_table(const char *pattern, size_t place) {
    glob_t tables;
    assert_false(glob(folder(pattern), 0, NULL, &tables));
    assert_false(remove(tables.gl_pathv[place]));
    globfree(&tables);
}

TEST(damage_is_found_and_repaired) {
    int findings = 0;
    PlytreeVerifyOptions options = {sizeof options, .on_problem = count_finding, .user = &findings};
    PlytreeGenerateOptions job = {.size = sizeof job, .user = &findings};
    PlytreeVerdict sound = {.size = sizeof sound}, verdict = sound;
    plytree_tree_free(russian_tree("kept", 3));
    OK(plytree_verify(russian, folder("kept"), &options, &sound));
    assert_true(findings == 0 && strlen(sound.digest) == 32 && !sound.sampled);

    remove_table("kept/plytree.db/*.sst", 4);
    FAILS(PLYTREE_DAMAGED, "missing", plytree_verify(russian, folder("kept"), &options, NULL));
    assert_true(findings > 0);
    findings = 0;
    OK(plytree_repair(russian, folder("kept"), &job, count_finding, NULL));
    assert_int_equal(findings, 1);
    OK(plytree_verify(russian, folder("kept"), NULL, &verdict));
    assert_string_equal(verdict.digest, sound.digest);

    options.levels = 2;
    OK(plytree_verify(russian, folder("kept"), &options, &sound));
    assert_string_not_equal(verdict.digest, sound.digest);
    OK(plytree_trim(folder("kept"), PLYTREE_ALL_DEPTHS));
    OK(plytree_trim(folder("kept"), 1));
    OK(plytree_verify(russian, folder("kept"), NULL, &verdict));
    assert_string_equal(verdict.digest, sound.digest);
    FAILS(PLYTREE_BAD_INPUT, "no tree", plytree_trim(folder("absent"), 1));
    PlytreeGame *wider;
    OK(plytree_game_open("international", &wider));
    FAILS(PLYTREE_BAD_INPUT, "other rules", plytree_verify(wider, folder("kept"), NULL, NULL));
    plytree_game_free(wider);
    IS_NULL("game", plytree_verify(NULL, folder("kept"), NULL, NULL));
}

TEST(lost_roots_are_named_and_can_be_supplied) {
    int lost = 0;
    PlytreePosition roots[] = {start, parse(russian, "W:Wc3:Bc7")};
    PlytreeGenerateOptions job = {.size = sizeof job, .roots = roots, .root_count = COUNT(roots)};
    PlytreeGenerateOptions plain = {.size = sizeof plain, .user = &lost};
    OK(plytree_generate(russian, folder("listed"), 0, &job));
    for (int file = 0; file < 3; file++) remove_table("listed/plytree.db/*.sst", 0);
    FAILS(PLYTREE_DAMAGED, "level 0", plytree_repair(russian, folder("listed"), &plain, NULL, count_finding));
    assert_int_equal(lost, 1);
    OK(plytree_repair(russian, folder("listed"), &job, NULL, NULL));
    OK(plytree_verify(russian, folder("listed"), NULL, NULL));
}

TEST(jobs_are_estimated) {
    PlytreeEstimate estimate = {.size = sizeof estimate};
    OK(plytree_dry_run(russian, NULL, 5, NULL, &estimate));
    assert_true(estimate.nodes == 3884 && estimate.counted_levels == 6 && estimate.whole);
    assert_true(0 < estimate.bytes && estimate.bytes < estimate.peak_bytes);
    IS_NULL("estimate", plytree_dry_run(russian, NULL, 5, NULL, NULL));

    PlytreeGenerateOptions job = {.size = sizeof job, .pieces = 4, .max_nodes = 1};
    PlytreeForecast levels[8];
    PlytreeTree *tree;
    size_t count;
    FAILS(PLYTREE_STOPPED, "budget", plytree_generate(russian, folder("begun"), 1, &job));
    OK(plytree_tree_open(folder("begun"), NULL, &tree));
    OK(plytree_tree_forecast(tree, levels, COUNT(levels), &count));
    assert_true(count == 2 && levels[0].nodes == 12817672 && levels[1].seconds > 0);
    plytree_tree_free(tree);
}

// A piece that can move only at every other call.
static int unsteady_moves(void *user, const PlytreeBoard *board, int from, PlytreeIsValid is_valid,
                          PlytreeSink *sink) {
    (void)board, (void)is_valid;
    PlytreeRoute route = {2, .path = {(uint8_t)from, 1}};
    if (++*(int *)user % 2) sink->add_move(sink, &route);
    return 0;
}

static int is_empty(void *user, const PlytreeBoard *board, int from, int to) {
    (void)user, (void)from;
    return !board->squares[to];
}

TEST(rules_are_checked) {
    int calls = 0, problems = 0;
    PlytreeCheckOptions options = {sizeof options, 100, .on_problem = count_finding, .user = &problems};
    OK(plytree_check(russian, &options));
    assert_int_equal(problems, 0);

    PlytreeRules rules = *plytree_rules_v1();
    PlytreeGame *game;
    rules.is_valid = is_empty, rules.moves_of = unsteady_moves, rules.user = &calls;
    rules.thread_safe = 0;
    OK(plytree_game_define(&rules, &game));
    assert_int_equal(plytree_check(game, &options), PLYTREE_RULES_FAILED);
    assert_true(problems > 0);
    plytree_game_free(game);
    options.plies = 1000001;
    FAILS(PLYTREE_BAD_INPUT, "at most", plytree_check(russian, &options));
}

int test_maintain(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_found_and_repaired),
        cmocka_unit_test(lost_roots_are_named_and_can_be_supplied),
        cmocka_unit_test(jobs_are_estimated),
        cmocka_unit_test(rules_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
