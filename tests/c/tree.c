#include "support.h"

#include <glob.h>
#include <unistd.h>

enum { DEPTH = 5, NODES = 3884, FIRST = 1078 };

static PlytreeTree *tree;

static int open_tree(void **state) {
    (void)state;
    tree = russian_tree("queried", DEPTH);
    return 0;
}

static int close_tree(void **state) {
    (void)state;
    plytree_tree_free(tree);
    return 0;
}

TEST(levels_are_counted) {
    PlytreeLevel level = level_of(tree, DEPTH);
    assert_true(level.first_id == FIRST && level.nodes == NODES - FIRST && level.bytes > 0);
    assert_int_equal(level_of(tree, 3).edges_in, 302);
    FAILS(PLYTREE_OUT_OF_RANGE, "no level 6", plytree_tree_level(tree, 6, &level));

    // An older caller's struct ends before `bytes`.
    PlytreeStats stats = {.size = offsetof(PlytreeStats, bytes), .bytes = 7};
    OK(plytree_tree_stats(tree, &stats));
    assert_true(stats.nodes == NODES && stats.bytes == 7 && !stats.sampled && !stats.level_dedup);
    stats.size = 0;
    FAILS(PLYTREE_BAD_INPUT, "sizeof", plytree_tree_stats(tree, &stats));
}

TEST(a_level_is_read_and_found_again) {
    static PlytreeNode nodes[1000];
    static PlytreePosition positions[NODES];
    static uint64_t ids[NODES];
    size_t count, read = 0;
    do {
        OK(plytree_tree_read_level(tree, DEPTH, read, nodes, COUNT(nodes), &count));
        for (size_t i = 0; i < count; i++, read++) {
            assert_true(nodes[i].id == FIRST + read && nodes[i].depth == DEPTH);
            positions[NODES - FIRST - 1 - read] = nodes[i].position;
        }
    } while (count > 0);
    assert_int_equal(read, NODES - FIRST);
    positions[read] = start, positions[read + 1] = parse(russian, "W:WKa1:BKh8");
    OK(plytree_tree_find_many(tree, positions, read + 2, ids));
    assert_true(ids[read] == 0 && ids[read + 1] == PLYTREE_NO_NODE);
    for (size_t i = 0; i < read; i++) assert_int_equal(ids[i], NODES - 1 - i);
    for (size_t i = 0; i < 4; i++) {
        uint64_t id;
        OK(plytree_tree_find(tree, positions[read + 1 - i], &id));
        assert_true(id == ids[read + 1 - i]);
    }
    OK(plytree_tree_find_many(tree, NULL, 0, NULL));
    OK(plytree_tree_read_level(tree, DEPTH, UINT64_MAX, nodes, 1, &count));
    assert_int_equal(count, 0);
    FAILS(PLYTREE_OUT_OF_RANGE, "no level", plytree_tree_read_level(tree, 6, 0, nodes, 1, &count));
    FAILS(PLYTREE_SHORT_BUFFER, "room", plytree_tree_read_level(tree, 1, 0, nodes, 0, &count));
}

TEST(parents_children_and_lines_agree) {
    PlytreeEdge line[DEPTH], edges[16];
    PlytreeNode node, parent;
    size_t count;
    OK(plytree_tree_node(tree, NODES - 1, &node));
    OK(plytree_tree_children(tree, node.id, edges, 16, &count));
    assert_true(count > 0 && edges[0].id == PLYTREE_NO_NODE);
    OK(plytree_tree_line(tree, node.id, line, DEPTH, &count));
    assert_int_equal(count, DEPTH);
    for (; node.depth > 0; node = parent) {
        const PlytreeEdge *edge = &line[node.depth - 1];
        OK(plytree_tree_node(tree, node.parent, &parent));
        OK(plytree_tree_children(tree, parent.id, edges, 16, &count));
        assert_true(edge->id == node.id && edges[edge->played.place].id == node.id);
        ASSERT_SAME(edge->played.before, parent.position);
        ASSERT_SAME(edge->played.after, node.position);
    }
    assert_true(node.id == 0 && node.parent == PLYTREE_NO_NODE);
    FAILS(PLYTREE_OUT_OF_RANGE, "no node 3884", plytree_tree_node(tree, NODES, &node));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_node(tree, PLYTREE_NO_NODE, &node));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_children(tree, NODES, NULL, 0, &count));
    FAILS(PLYTREE_OUT_OF_RANGE, "no node", plytree_tree_line(tree, NODES, NULL, 0, &count));
    FAILS(PLYTREE_SHORT_BUFFER, "7", plytree_tree_children(tree, 0, edges, 1, &count));
    FAILS(PLYTREE_SHORT_BUFFER, "5", plytree_tree_line(tree, NODES - 1, line, 4, &count));
}

TEST(a_missing_or_damaged_tree_is_named) {
    PlytreeTree *other = russian_tree("damaged", 3);
    glob_t tables;
    plytree_tree_free(other);
    other = NULL;
    FAILS(PLYTREE_BAD_INPUT, "there is no tree", plytree_tree_open(folder("none"), NULL, &other));
    assert_false(glob(folder("damaged/plytree.db/*.sst"), 0, NULL, &tables));
    assert_false(remove(tables.gl_pathv[tables.gl_pathc - 1]));
    globfree(&tables);
    FAILS(PLYTREE_DAMAGED, "damaged", plytree_tree_open(folder("damaged"), NULL, &other));
    PlytreeOpenOptions lenient = {sizeof lenient, .allow_damage = 1};
    PlytreeTree *partial;
    OK(plytree_tree_open(folder("damaged"), &lenient, &partial));
    assert_int_equal(level_of(partial, 2).nodes, 49);
    plytree_tree_free(partial);
    assert_false(truncate(folder("damaged/plytree.manifest"), 20));
    FAILS(PLYTREE_DAMAGED, "checksum", plytree_tree_open(folder("damaged"), NULL, &other));
    FAILS(PLYTREE_DAMAGED, "checksum", plytree_generate(russian, folder("damaged"), 4, NULL));
    assert_null(other);
}

TEST(null_pointers_are_refused) {
    PlytreeTree *other;
    PlytreeNode node;
    uint64_t id;
    size_t count;
    IS_NULL("folder", plytree_tree_open(NULL, NULL, &other));
    IS_NULL("tree", plytree_tree_open(folder("queried"), NULL, NULL));
    IS_NULL("tree", plytree_tree_refresh(NULL));
    IS_NULL("tree", plytree_tree_stats(NULL, NULL));
    IS_NULL("stats", plytree_tree_stats(tree, NULL));
    IS_NULL("tree", plytree_tree_level(NULL, 0, NULL));
    IS_NULL("level", plytree_tree_level(tree, 0, NULL));
    IS_NULL("tree", plytree_tree_find(NULL, start, &id));
    IS_NULL("id", plytree_tree_find(tree, start, NULL));
    IS_NULL("tree", plytree_tree_find_many(NULL, &start, 1, &id));
    IS_NULL("positions", plytree_tree_find_many(tree, NULL, 1, &id));
    IS_NULL("ids", plytree_tree_find_many(tree, &start, 1, NULL));
    IS_NULL("tree", plytree_tree_node(NULL, 0, &node));
    IS_NULL("node", plytree_tree_node(tree, 0, NULL));
    IS_NULL("tree", plytree_tree_children(NULL, 0, NULL, 0, &count));
    IS_NULL("count", plytree_tree_children(tree, 0, NULL, 0, NULL));
    IS_NULL("tree", plytree_tree_line(NULL, 0, NULL, 0, &count));
    IS_NULL("edges", plytree_tree_line(tree, 0, NULL, 1, &count));
    IS_NULL("tree", plytree_tree_read_level(NULL, 0, 0, &node, 1, &count));
    IS_NULL("nodes", plytree_tree_read_level(tree, 0, 0, NULL, 1, &count));
    IS_NULL("count", plytree_tree_read_level(tree, 0, 0, &node, 1, NULL));
    assert_null(plytree_tree_game(NULL));
    plytree_tree_free(NULL);
}

int test_tree(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_counted),
        cmocka_unit_test(a_level_is_read_and_found_again),
        cmocka_unit_test(parents_children_and_lines_agree),
        cmocka_unit_test(a_missing_or_damaged_tree_is_named),
        cmocka_unit_test(null_pointers_are_refused),
    };
    return cmocka_run_group_tests_name("tree", tests, open_tree, close_tree);
}
