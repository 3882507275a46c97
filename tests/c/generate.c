#include "support.h"

typedef struct {
    PlytreeTree *reader;
    PlytreeStatus second_writer, refreshed;
} Watch;

static int stop_at_level_4(void *user, const PlytreeProgress *progress) {
    Watch *watch = user;
    if (progress->depth < 4 || strcmp(progress->phase, "expand") || progress->total != 216)
        return PLYTREE_CONTINUE;
    watch->second_writer = plytree_generate(russian, folder("resumed"), 5, NULL);
    watch->refreshed = plytree_tree_refresh(watch->reader);
    return PLYTREE_STOP;
}

TEST(a_job_is_watched_cancelled_and_resumed) {
    Watch watch = {russian_tree("resumed", 1), PLYTREE_OK, PLYTREE_FAILED};
    PlytreeGenerateOptions options = {sizeof options, .progress = stop_at_level_4, .user = &watch};
    FAILS(PLYTREE_STOPPED, "cancelled", plytree_generate(russian, folder("resumed"), 5, &options));
    assert_true(watch.second_writer == PLYTREE_BUSY && watch.refreshed == PLYTREE_OK);
    PlytreeStats stats = stats_of(watch.reader);
    assert_true(stats.status == PLYTREE_TREE_RUNNING && stats.levels == 4);
    OK(plytree_tree_refresh(watch.reader));
    assert_int_equal(stats_of(watch.reader).status, PLYTREE_TREE_STOPPED);

    OK(plytree_generate(russian, folder("resumed"), 4, NULL));
    OK(plytree_tree_refresh(watch.reader));
    stats = stats_of(watch.reader);
    assert_true(stats.status == PLYTREE_TREE_COMPLETE && stats.nodes == 1078 && stats.bytes > 0);
    plytree_tree_free(watch.reader);
}

TEST(options_shape_the_tree) {
    PlytreePosition root = parse(russian, "W:Wa1,c1,e1:Bb4");
    PlytreeGenerateOptions options = {
        sizeof options, &root, .level_dedup = 1, .threads = 2, .width = 3, .seed = 7,
        .memory = 64 << 20, .scratch = folder("scratch"),
    };
    PlytreeTree *tree;
    PlytreeNode node;
    OK(plytree_generate(russian, folder("sampled"), 2, &options));
    OK(plytree_tree_open(folder("sampled"), NULL, &tree));
    OK(plytree_tree_node(tree, 0, &node));
    ASSERT_SAME(node.position, root);
    PlytreeStats stats = stats_of(tree);
    assert_true(stats.sampled && stats.level_dedup && stats.nodes == 7);
    plytree_tree_free(tree);
    FAILS(PLYTREE_BAD_INPUT, "different", plytree_generate(russian, folder("sampled"), 2, NULL));

    root = parse(russian, "W:Wa1:Bb2");
    options = (PlytreeGenerateOptions){sizeof options, .roots = &root};
    OK(plytree_generate(russian, folder("ended"), PLYTREE_ALL_DEPTHS, &options));
    OK(plytree_tree_open(folder("ended"), NULL, &tree));
    assert_int_equal(stats_of(tree).status, PLYTREE_TREE_EXHAUSTED);
    plytree_tree_free(tree);
}

TEST(budgets_stop_a_job_and_bad_settings_refuse_it) {
    const size_t size = sizeof(PlytreeGenerateOptions);
    const struct {
        PlytreeGenerateOptions options;
        PlytreeStatus status;
        const char *words;
    } cases[] = {
        {{size, .max_nodes = 10}, PLYTREE_STOPPED, "node budget"},
        {{size, .max_disk = 10}, PLYTREE_STOPPED, "disk budget"},
        {{size, .max_seconds = 1e-6}, PLYTREE_STOPPED, "time budget"},
        {{size, .max_seconds = -1}, PLYTREE_BAD_INPUT, "max_seconds"},
        {{size, .memory = 1}, PLYTREE_BAD_INPUT, "at least 64MiB"},
        {{0}, PLYTREE_BAD_INPUT, "sizeof"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        FAILS(cases[i].status, cases[i].words,
              plytree_generate(russian, folder("budget"), 4, &cases[i].options));
    IS_NULL("game", plytree_generate(NULL, folder("budget"), 1, NULL));
    IS_NULL("folder", plytree_generate(russian, NULL, 1, NULL));
}

int test_generate(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_is_watched_cancelled_and_resumed),
        cmocka_unit_test(options_shape_the_tree),
        cmocka_unit_test(budgets_stop_a_job_and_bad_settings_refuse_it),
    };
    return cmocka_run_group_tests_name("generate", tests, NULL, NULL);
}
