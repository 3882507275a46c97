// Tables through Arrow's stream interface.
#include "support.h"

// Reads a stream whose first column is int64 to its end, and releases it.
static int64_t drain(struct ArrowArrayStream *stream, int64_t *sum) {
    int64_t rows = 0;
    struct ArrowArray batch;
    for (*sum = 0;; batch.release(&batch)) {
        assert_int_equal(stream->get_next(stream, &batch), 0);
        if (!batch.release) break;
        const int64_t *values = batch.children[0]->buffers[1];
        for (int64_t row = 0; row < batch.length; row++) *sum += values[row];
        rows += batch.length;
    }
    stream->release(stream);
    return rows;
}

TEST(streams_outlive_their_tree) {
    PlytreeTree *tree = russian_tree("export", 3);
    struct ArrowArrayStream nodes, edges;
    OK(plytree_tree_export(tree, PLYTREE_NODES, NULL, &nodes));
    OK(plytree_tree_export(tree, PLYTREE_EDGES, NULL, &edges));
    plytree_tree_free(tree);
    int64_t sum;
    assert_int_equal(drain(&nodes, &sum), 273);
    assert_int_equal(sum, 272 * 273 / 2);
    assert_int_equal(drain(&edges, &sum), 7 + 49 + 302);
}

TEST(a_part_has_the_chosen_columns) {
    PlytreeTree *tree = russian_tree("export", 3);
    uint64_t root = 5;
    PlytreeExportOptions options = {.size = sizeof options, .first_depth = 2, .levels = 1,
                                    .root = &root, .columns = "parent, position"};
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    OK(plytree_tree_export(tree, PLYTREE_NODES, &options, &stream));
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(schema.n_children, 2);
    assert_string_equal(schema.children[1]->name, "position");
    schema.release(&schema);
    int64_t sum;
    assert_int_equal(drain(&stream, &sum), 7);
    assert_int_equal(sum, 7 * root);

    FAILS(PLYTREE_BAD_INPUT, "no column", plytree_tree_export(tree, PLYTREE_EDGES, &options, &stream));
    FAILS(PLYTREE_BAD_INPUT, "no table 2", plytree_tree_export(tree, 2, NULL, &stream));
    root = 273;
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_export(tree, PLYTREE_NODES, &options, &stream));
    IS_NULL("tree", plytree_tree_export(NULL, PLYTREE_NODES, NULL, &stream));
    IS_NULL("stream", plytree_tree_export(tree, PLYTREE_NODES, NULL, NULL));
    plytree_tree_free(tree);
}

TEST(a_sample_has_its_size_and_boards_come_on_request) {
    PlytreeTree *tree = russian_tree("export", 3);
    PlytreeExportOptions options = {.size = sizeof options, .columns = "id,board", .sample = 20};
    struct ArrowArrayStream stream;
    struct ArrowSchema schema;
    int64_t sums[2];
    for (; options.seed < 2; options.seed++) {
        OK(plytree_tree_export(tree, PLYTREE_NODES, &options, &stream));
        assert_int_equal(stream.get_schema(&stream, &schema), 0);
        assert_string_equal(schema.children[1]->format, "+w:64");
        schema.release(&schema);
        assert_int_equal(drain(&stream, &sums[options.seed]), 20);
    }
    assert_int_not_equal(sums[0], sums[1]);
    plytree_tree_free(tree);
}

int test_export(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_outlive_their_tree),
        cmocka_unit_test(a_part_has_the_chosen_columns),
        cmocka_unit_test(a_sample_has_its_size_and_boards_come_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
